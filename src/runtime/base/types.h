// The basic types and constants that the whole library uses. None of them depends on an MPI ABI.
#pragma once

#include <compare>
#include <cstddef>
#include <cstdint>
#include <span>
#include <utility>
#include <vector>

#include "runtime/base/clock.h"
#include "runtime/base/tuning.h"

namespace strictmpi {

using Count = std::int64_t;
using Counts = std::vector<Count>;
using Ranks = std::vector<int>;
using Bytes = std::span<const std::byte>;

// An address is an integer, because offsets from MPI_BOTTOM are not valid pointer arithmetic.
using Address = std::intptr_t;

inline Address address_of(const void* pointer) {
  return reinterpret_cast<Address>(pointer);
}

template <class T = std::byte>
T* pointer_to(Address address) {
  return reinterpret_cast<T*>(address);
}

// The engine's own sentinels. Each ABI translates its values to these.
inline constexpr int kAnySource = -1;
inline constexpr int kAnyTag = -2;
inline constexpr int kProcNull = -3;
inline constexpr int kRoot = -4;
inline constexpr int kUndefined = -32766;

inline constexpr int kTagUpperBound = (1 << 30) - 1;

// The most ranks in a job, including all that it ever spawns.
inline constexpr int kMaxRanks = 4096;

// Identifies a job on this host.
using JobId = std::uint32_t;

// Identifies what an object is derived from: a session, or MPI_Init.
using SessionId = std::uint32_t;
inline constexpr SessionId kNoSession = 0;
inline constexpr SessionId kWorldModel = 1;

// A process. Its index is its rank in the job: the rank in MPI_COMM_WORLD, with spawned processes numbered after those.
struct Peer {
  JobId job = 0;
  std::uint32_t index = 0;

  // The job and the index in one word, which sorts peers alike in every process.
  std::uint64_t key() const { return std::uint64_t{job} << 32 | index; }
  static Peer of_key(std::uint64_t key) { return {static_cast<JobId>(key >> 32), static_cast<std::uint32_t>(key)}; }

  friend bool operator==(Peer, Peer) = default;

  template <class Hash>
  friend Hash AbslHashValue(Hash hash, Peer peer) {  // NOLINT(readability-identifier-naming): Abseil's hook
    return Hash::combine(std::move(hash), peer.job, peer.index);
  }
};

// Multiplying by this constant mixes all bits of a word into the highest ones (Fibonacci hashing).
inline constexpr std::uint64_t kGoldenRatio = 0x9e3779b97f4a7c15;

constexpr Count round_up(Count value, Count multiple) {
  return (value + multiple - 1) / multiple * multiple;
}

}  // namespace strictmpi
