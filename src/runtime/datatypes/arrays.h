// The datatype constructors for parts of multidimensional arrays: MPI_Type_create_subarray and MPI_Type_create_darray.
// The caller has validated the arguments.
#pragma once

#include <vector>

#include "runtime/datatypes/datatype.h"

namespace strictmpi {

enum class Order { kC, kFortran };
enum class Distribution { kNone, kBlock, kCyclic };

// The block size that asks for the distribution's default.
inline constexpr Count kDefaultBlockSize = INT64_MIN;

// How an array is distributed over a grid of processes. Each member has one entry per dimension.
struct DistributedArray {
  Counts sizes;
  std::vector<Distribution> distributions;
  Counts block_sizes;
  Counts processes;
};

Ref<Datatype> type_subarray(const Counts& sizes, const Counts& subsizes, const Counts& starts, Order order,
                            Datatype& old);
Ref<Datatype> type_darray(Count size, Count rank, const DistributedArray& array, Order order, Datatype& old);

}  // namespace strictmpi
