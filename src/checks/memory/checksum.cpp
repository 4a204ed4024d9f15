#include "checks/memory/checksum.h"

#if defined(__x86_64__)
#include <cpuid.h>
#include <immintrin.h>
#endif

#include <algorithm>
#include <array>
#include <cstring>

#include "runtime/base/hash.h"
#include "runtime/base/processor.h"

namespace strictmpi::checks {
namespace {

constexpr Count kRowBytes = 256;
// A chunk and its copy fit the second-level cache. Smaller chunks make the copies slower.
constexpr Count kChunkBytes = 128 << 10;

// Where the processor can, the checksum takes memory in rows, and only the rest with XXH3. This is its state between
// rows.
using RowState = std::array<std::byte, kRowBytes>;

#if defined(__x86_64__)

constexpr Count kLanes = kRowBytes / sizeof(__m256i);
constexpr Count kFewestBytesInRows = 4 * kRowBytes;

// Each lane takes its next 32 bytes as the key of one AES round. That mixes well enough for accidental changes, and
// runs as fast as memory can be read, which is three times as fast as XXH3 without AVX. If there is a `replacement`,
// it overwrites the rows, and the time to read them hides in the wait for another core's cache.
template <bool kReplaces = false>
[[gnu::target("avx2,vaes")]] void add_rows(RowState& state, Address start, Count bytes,
                                           const std::byte* replacement = nullptr) {
  __m256i lanes[kLanes];
#pragma GCC unroll 8
  for (Count lane = 0; lane < kLanes; ++lane)
    lanes[lane] = _mm256_loadu_si256(reinterpret_cast<const __m256i*>(state.data()) + lane);
  for (Count offset = 0; offset < bytes; offset += kRowBytes) {
#pragma GCC unroll 8
    for (Count lane = 0; lane < kLanes; ++lane) {
      __m256i* const data = pointer_to<__m256i>(start + offset) + lane;
      lanes[lane] = _mm256_aesenc_epi128(lanes[lane], _mm256_loadu_si256(data));
      if constexpr (kReplaces)
        _mm256_storeu_si256(data, _mm256_loadu_si256(reinterpret_cast<const __m256i*>(replacement + offset) + lane));
    }
  }
#pragma GCC unroll 8
  for (Count lane = 0; lane < kLanes; ++lane)
    _mm256_storeu_si256(reinterpret_cast<__m256i*>(state.data()) + lane, lanes[lane]);
  // GCC 12 omits this, and then the program's own SSE code runs at half speed on some processors.
  _mm256_zeroupper();
}

bool has_vector_aes() {
  constexpr unsigned kExtendedFeatures = 7;
  static const bool has_it = [] {
    std::array<unsigned, 4> registers{};
    auto& [eax, ebx, ecx, edx] = registers;
    __builtin_cpu_init();
    return __builtin_cpu_supports("avx2") && __get_cpuid_count(kExtendedFeatures, 0, &eax, &ebx, &ecx, &edx) != 0 &&
           (ecx & bit_VAES) != 0;
  }();
  return has_it;
}

Count bytes_in_rows(Interval memory) {
  return memory.length() >= kFewestBytesInRows && has_vector_aes() ? memory.length() / kRowBytes * kRowBytes : 0;
}

#else

template <bool kReplaces = false>
void add_rows(RowState& /*state*/, Address /*start*/, Count /*bytes*/, const std::byte* /*replacement*/ = nullptr) {}

Count bytes_in_rows(Interval /*memory*/) {
  return 0;
}

#endif

// `add_all_rows` is given the state and the number of bytes in rows, unless there are none.
std::uint64_t checksum_with(Interval memory, auto add_all_rows) {
  const Count in_rows = bytes_in_rows(memory);
  const std::uint64_t of_rest = XXH3_64bits(pointer_to(memory.begin + in_rows), memory.length() - in_rows);
  if (in_rows == 0) return of_rest;
  RowState state{};
  add_all_rows(state, in_rows);
  return of_rest + XXH3_64bits(state.data(), kRowBytes);
}

}  // namespace

[[gnu::noinline]] std::uint64_t checksum_of_bytes(Interval memory) {
  return checksum_with(memory, [&](RowState& state, Count in_rows) { add_rows(state, memory.begin, in_rows); });
}

[[gnu::noinline]] std::uint64_t checksum_of(const Buffer& buffer) {
  const Count bytes = buffer.bytes();
  if (buffer.is_contiguous()) return checksum_of_bytes({buffer.start(), buffer.start() + bytes});
  std::array<std::byte, 4096> packed;
  std::uint64_t sum = 0;
  for (Count offset = 0; offset < bytes; offset += std::ssize(packed)) {
    const Count length = std::min(bytes - offset, std::ssize(packed));
    buffer.pack(offset, length, packed.data());
    sum = hash_of(sum, checksum_of_bytes({address_of(packed.data()), address_of(packed.data()) + length}));
  }
  return sum;
}

[[gnu::noinline]] std::uint64_t checksum_and_copy(Interval memory, std::byte* to) {
  Count copied = 0;
  const std::uint64_t sum = checksum_with(memory, [&](RowState& state, Count in_rows) {
    while (copied < in_rows) {
      const Count length = std::min(in_rows - copied, kChunkBytes);
      add_rows(state, memory.begin + copied, length);
      copy_between_cores(to + copied, pointer_to(memory.begin + copied), length);
      copied += length;
    }
  });
  copy_between_cores(to + copied, pointer_to(memory.begin + copied), memory.length() - copied);
  return sum;
}

[[gnu::noinline]] std::uint64_t checksum_and_overwrite(Interval memory, Bytes replacement) {
  Count copied = 0;
  const std::uint64_t sum = checksum_with(memory, [&](RowState& state, Count in_rows) {
    copied = std::ssize(replacement) / kRowBytes * kRowBytes;
    add_rows<true>(state, memory.begin, copied, replacement.data());
    add_rows(state, memory.begin + copied, in_rows - copied);
  });
  copy_between_cores(pointer_to(memory.begin + copied), replacement.data() + copied, replacement.size() - copied);
  return sum;
}

}  // namespace strictmpi::checks
