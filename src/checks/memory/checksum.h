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

// A chunk and its copy fit the second-level cache. Smaller chunks make the copies slower.
inline constexpr Count kChecksumChunkBytes = 128 << 10;
// Calls `after_reading` for each chunk of the memory in turn. The result differs from that of checksum_of_bytes().
std::uint64_t checksum_in_chunks(Interval memory, absl::FunctionRef<void(Count offset, Count length)> after_reading);

}  // namespace strictmpi::checks
