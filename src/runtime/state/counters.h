// Counts of what this process has done so far, which MPI_T exposes as performance variables. The library's own traffic
// is left out.
#pragma once

#include <cstdint>

namespace strictmpi {

struct Counters {
  std::uint64_t messages_sent = 0;
  std::uint64_t bytes_sent = 0;
  std::uint64_t messages_received = 0;
  std::uint64_t bytes_received = 0;
  std::uint64_t messages_unexpected = 0;
  // Held sends that were completed before their receiver replied; see p2p/held_send.h.
  std::uint64_t sends_released = 0;
  std::uint64_t file_bytes_read = 0;
  std::uint64_t file_bytes_written = 0;
  std::uint64_t errors = 0;
  std::uint64_t warnings = 0;
};

inline Counters counters;

}  // namespace strictmpi
