// Raw memory: for the library's own buffers, and for the program through MPI_Alloc_mem and MPI_Win_allocate.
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

// Returns uninitialized memory, and never null. Throws std::bad_alloc.
Memory allocate(Count bytes);
// Like allocate(), but honours the hint mpi_minimum_memory_alignment. The block's address and size are multiples of
// `granule`, so that it can have whole pages to itself.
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
