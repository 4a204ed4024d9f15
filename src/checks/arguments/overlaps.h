// Finds memory that one call would use twice: a receive datatype or receive blocks that overlap themselves, and send
// and receive buffers that alias each other.
#pragma once

#include "checks/pending/call_buffers.h"

namespace strictmpi::checks {

// Reports entries of the datatype that would be written twice, and then returns false. The call goes on, as it does on
// other MPIs.
bool entries_disjoint(const Buffer& buffer, Name name);
void parts_disjoint(std::span<const Buffer> parts, Name name);
// With --pedantic, reports memory that the root of a scatter would read twice.
void scattered_once(const Buffers& sent);

inline std::span<const Buffer> parts_of(const Buffer& buffer) {
  return {&buffer, 1};
}
inline std::span<const Buffer> parts_of(const Buffers& buffers) {
  return buffers.by_rank;
}

// Checks that the send and receive buffers of a collective do not share memory, which is what MPI_IN_PLACE is for.
// Identical buffers are refused, and other overlaps are reported. An overlap that results from an overrun is ignored.
void parts_not_aliased(std::span<const Buffer> sent, std::span<const Buffer> received, const CallBuffers& all);
void not_aliased(const auto& sent, const auto& received, const CallBuffers& all) {
  parts_not_aliased(parts_of(sent), parts_of(received), all);
}
inline void not_aliased(const Buffer& sent, const Buffer& received, const CallBuffers& all) {
  const bool are_plainly_apart = sent.count > 0 && received.count > 0 && sent.is_contiguous() &&
                                 received.is_contiguous() &&
                                 (first_byte_of(sent) + sent.bytes() <= first_byte_of(received) ||
                                  first_byte_of(received) + received.bytes() <= first_byte_of(sent));
  if (!are_plainly_apart || !all.arrays().empty()) parts_not_aliased(parts_of(sent), parts_of(received), all);
}

// Like not_aliased(), for a call that has no MPI_IN_PLACE. Other MPIs carry such a call out, so it is never refused.
void apart(const Buffer& read, Name read_name, const Buffer& written, Name written_name, const CallBuffers& all);

}  // namespace strictmpi::checks
