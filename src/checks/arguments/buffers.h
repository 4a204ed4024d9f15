#pragma once

#include "checks/arguments/name.h"
#include "checks/pending/call_buffers.h"
#include "runtime/datatypes/buffer.h"
#include "runtime/datatypes/constructors.h"

namespace strictmpi::checks {

// A buffer argument, translated from its ABI.
struct BufferPointer {
  Address address;
  bool is_in_place;
  // Only mpi_f08 passes one.
  const ArrayDescriptor* descriptor;
};

// What a call does with one.
struct BufferRole {
  Use use;
  Reach reach;
  bool may_be_in_place;
  // It is not, if the peer is MPI_PROC_NULL.
  bool is_touched;
};

// Both add it to the call's buffers.
Buffer buffer(const BufferPointer& pointer, Count count, const Datatype& type, BufferRole role, const Name& name,
              CallBuffers& all);
// `shape` has its parts relative to the pointer.
Buffers buffers(BufferPointer pointer, Buffers shape, BufferRole role, Name name, CallBuffers& all);
// Untyped memory.
Address region(BufferPointer pointer, Count bytes, Name name);

Buffers equal_parts(Count count, const Datatype& type, int parts);
Buffers varying_parts(const Counts& counts, const Counts& displacements, const Datatype& type);
Buffers typed_parts(const Counts& counts, const Counts& byte_displacements, const Datatypes& types);
Count total(const Counts& counts);

// `bytes` from `position` on lie within a packed buffer of `size`.
void fits_packed(Count bytes, Count position, Count size, Name name);

}  // namespace strictmpi::checks
