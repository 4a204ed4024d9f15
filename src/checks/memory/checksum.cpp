#include "checks/memory/checksum.h"

#if defined(__x86_64__)
#include <cpuid.h>
#include <immintrin.h>
#endif

#include <array>
#include <cstring>

#include "runtime/base/hash.h"

namespace strictmpi::checks {
namespace {

#if defined(__x86_64__)

constexpr Count kLanes = 8;
constexpr Count kRowBytes = kLanes * sizeof(__m256i);
constexpr Count kFewestBytesInRows = 4 * kRowBytes;

// Each lane takes its next 32 bytes as the key of one AES round. That mixes well enough for accidental changes, and
// runs as fast as memory can be read, which is three times as fast as XXH3 without AVX.
[[gnu::target("avx2,vaes")]] std::uint64_t checksum_of_rows(const std::byte* start, Count rows) {
  __m256i lanes[kLanes] = {};
  for (const std::byte* row = start; row < start + rows * kRowBytes; row += kRowBytes) {
#pragma GCC unroll 8
    for (Count lane = 0; lane < kLanes; ++lane) {
      const __m256i data = _mm256_loadu_si256(reinterpret_cast<const __m256i*>(row) + lane);
      lanes[lane] = _mm256_aesenc_epi128(lanes[lane], data);
    }
  }
  std::array<std::byte, kRowBytes> state;
  std::memcpy(state.data(), lanes, kRowBytes);
  // GCC 12 omits this, and then the program's own SSE code runs at half speed on some processors.
  _mm256_zeroupper();
  return XXH3_64bits(state.data(), kRowBytes);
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

#endif

}  // namespace

[[gnu::noinline]] std::uint64_t checksum_of_bytes(Interval memory) {
  std::uint64_t sum = 0;
#if defined(__x86_64__)
  if (memory.length() >= kFewestBytesInRows && has_vector_aes()) {
    const Count rows = memory.length() / kRowBytes;
    sum = checksum_of_rows(pointer_to<std::byte>(memory.begin), rows);
    memory.begin += rows * kRowBytes;
  }
#endif
  return sum + XXH3_64bits(pointer_to(memory.begin), memory.length());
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

[[gnu::noinline]] std::uint64_t checksum_in_chunks(Interval memory,
                                                   absl::FunctionRef<void(Count offset, Count length)> after_reading) {
  std::uint64_t sum = 0;
  for (Count offset = 0; offset < memory.length(); offset += kChecksumChunkBytes) {
    const Count length = std::min(memory.length() - offset, kChecksumChunkBytes);
    sum = hash_of(sum, checksum_of_bytes({memory.begin + offset, memory.begin + offset + length}));
    after_reading(offset, length);
  }
  return sum;
}

}  // namespace strictmpi::checks
