// Validates buffer arguments (null pointers, MPI_IN_PLACE, placement, alignment and overlap), and builds the Buffer and
// Buffers values that the runtime takes.
#pragma once

#include "checks/common/name.h"
#include "checks/pending/call_buffers.h"
#include "runtime/datatypes/buffer.h"
#include "runtime/datatypes/constructors.h"

namespace strictmpi::checks {

// A buffer argument, translated from its ABI.
struct BufferPointer {
  Address address;
  bool is_in_place;
  // Only mpi_f08 passes a descriptor. In other bindings the pointer is null.
  const ArrayDescriptor* descriptor;
};

// What a call does with a buffer argument.
struct BufferRole {
  Use use;
  Reach reach;
  bool may_be_in_place;
  // The buffer is not touched if the peer is MPI_PROC_NULL.
  bool is_touched;
};

// buffer() and buffers() add the validated memory to `all`.
Buffer buffer(const BufferPointer& pointer, Count count, const Datatype& type, BufferRole role, const Name& name,
              CallBuffers& all);
// The addresses of the parts in `shape` are relative to the pointer.
Buffers buffers(BufferPointer pointer, Buffers shape, BufferRole role, Name name, CallBuffers& all);
// Validates a range of untyped memory.
Address region(BufferPointer pointer, Count bytes, Name name);

Buffers equal_parts(Count count, const Datatype& type, int parts);
Buffers varying_parts(const Counts& counts, const Counts& displacements, const Datatype& type);
Buffers typed_parts(const Counts& counts, const Counts& byte_displacements, const Datatypes& types);
Count total(const Counts& counts);

// Checks that `bytes` bytes at `position` lie within a packed buffer of `size` bytes.
void fits_packed(Count bytes, Count position, Count size, Name name);

}  // namespace strictmpi::checks
