// Remembers which types lie in a packed buffer, so that MPI_Unpack can be compared with them. A send of such a buffer
// takes those types as its signature, from which the receiver learns them.
//
// The program can also fill a buffer by itself. So types count only while a checksum shows that their bytes are as they
// were, and those are not all zero.
#pragma once

#include "checks/signatures/signature.h"
#include "runtime/communicators/comm.h"
#include "runtime/datatypes/buffer.h"
#include "runtime/errors/problem.h"
#include "runtime/objects/observer.h"

namespace strictmpi::checks {

// The first is called after packing, and the second before unpacking.
void note_packed(const Buffer& data, Address packed, Count position, const Comm& comm);
void check_unpacking(const Buffer& data, Address packed, Count position, Count room);

// Called after MPI_Pack_external, whose data may not be sent as MPI_PACKED.
void note_packed_externally(Address packed, Interval positions);

// Returns a layout of the buffer's bytes with the types that were packed into it, or null if those are unknown.
STRICTMPI_RARE const Layout* layout_of_packed_types(const Buffer& sent, StackId site);

// Whether the layout comes from layout_of_packed_types(), and so stands for MPI_PACKED.
bool is_of_packed_types(const Layout& layout);

// Returns the types in a buffer that the root broadcasts, in a form for note_packed_broadcast(), or null if they are
// unknown.
STRICTMPI_RARE std::shared_ptr<const std::string> describe_known_packed_types(const Buffer& sent);
inline std::shared_ptr<const std::string> describe_packed_types(const Buffer& sent, bool is_root) {
  return Observer::knows_packed_types && is_root ? describe_known_packed_types(sent) : nullptr;
}
void note_packed_broadcast(const Buffer& buffer, std::string_view description, const Call& broadcast);

bool is_packed(const Layout& layout);
// A message is about to be written to a buffer of MPI_PACKED.
void note_packed_message(const Buffer& buffer, Count bytes, const Signature& sent, const ShownCall& send,
                         const Comm* comm);
// An operation that has written to the buffer is complete.
STRICTMPI_RARE void note_overwritten(const Buffer& buffer);

// What one sequence of calls has packed, or one message has brought.
struct PackingUnit {
  Address start;
  std::optional<Context> comm;
  bool is_message;
  ShownCall origin;
};

// Returns the unit that has last been put where the byte lies. The second function tells whether it is still there.
std::optional<PackingUnit> packing_unit_at(Address byte);
bool is_packing_unit_intact_at(Address byte);

}  // namespace strictmpi::checks
