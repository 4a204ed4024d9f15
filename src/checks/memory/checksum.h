// Checksums of the program's memory, which detect stores to a pending buffer or a window without instrumentation. A
// checksum covers every byte.
#pragma once

#include "runtime/base/valgrind.h"
#include "runtime/datatypes/buffer.h"
#include "runtime/protocol/strided_interval.h"

namespace strictmpi::checks {

// Valgrind would report every uninitialized byte that a checksum reads.
inline bool may_take_checksums() {
  return !is_under_valgrind();
}

std::uint64_t checksum_of_bytes(Interval memory);
std::uint64_t checksum_of(const Buffer& buffer);

// These two functions return what checksum_of_bytes() would have before the copy, and share its pass over the memory.
std::uint64_t checksum_and_copy(Interval memory, std::byte* to);
// The replacement may be shorter than the memory.
std::uint64_t checksum_and_overwrite(Interval memory, Bytes replacement);

}  // namespace strictmpi::checks
