// MPI_Comm_split_type and MPI_Get_hw_resource_info. The hardware's topology is read from sysfs, and a process belongs
// to an instance of a resource (a package, a cache or a core) only if its CPU affinity confines it to that instance.
#pragma once

#include "runtime/communicators/comm.h"

namespace strictmpi {

enum class SplitType { kUndefined, kShared, kHardwareGuided, kHardwareUnguided, kResourceGuided };

inline bool is_guided(SplitType type) {
  return type == SplitType::kHardwareGuided || type == SplitType::kResourceGuided;
}

// `info` may be null. An unguided split names in it the type of resource that it has chosen.
Ref<Comm> comm_split_type(Comm& parent, SplitType type, int key, Info* info);

// Returns, for each type of resource, whether this process is confined to one instance of it.
Hints describe_hardware();

}  // namespace strictmpi
