#pragma once

#include <cstdlib>
#include <map>
#include <memory>

#include "runtime/calls/call.h"
#include "runtime/objects/info.h"

namespace strictmpi {

struct FreeMemory {
  void operator()(std::byte* memory) const { std::free(memory); }
};
using Memory = std::unique_ptr<std::byte, FreeMemory>;

// Uninitialized, and never null. Throws std::bad_alloc.
Memory allocate(Count bytes);
// As allocate(), honouring the hint mpi_minimum_memory_alignment.
// It has whole granules to itself.
Memory allocate_for_program(Count bytes, const Hints& hints, Count granule = 1);

// A block from MPI_Alloc_mem.
struct Allocation {
  Memory memory;
  Count bytes;
  Call made;
};

const std::map<const void*, Allocation>& allocations();
void* alloc_mem(Count bytes, const Hints& hints);
void free_mem(const void* base);

}  // namespace strictmpi
