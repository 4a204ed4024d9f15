#include "checks/pending/checksum.h"

#include <array>

#include "runtime/base/hash.h"

namespace strictmpi::checks {
namespace {

constexpr Count kBytesAtEnd = 512;
constexpr Count kLargestWhole = 64 << 20;

std::uint64_t add_stretch(std::uint64_t sum, const Buffer& buffer, Count offset, Count bytes) {
  if (buffer.is_contiguous()) return sum + XXH3_64bits(pointer_to(buffer.start() + offset), bytes);
  std::array<std::byte, 4096> packed;
  for (const Count end = offset + bytes; offset < end; offset += std::ssize(packed)) {
    const Count length = std::min(end - offset, std::ssize(packed));
    buffer.pack(offset, length, packed.data());
    sum = hash_of(sum, XXH3_64bits(packed.data(), length));
  }
  return sum;
}

}  // namespace

bool ChecksumBudget::grants(Count bytes, Count earned) {
  if (bytes > kLargestWhole) return false;
  const bool is_granted = balance_ > 0;
  balance_ += earned - (is_granted ? bytes : 0);
  return is_granted;
}

[[gnu::noinline]] std::uint64_t checksum_of(const Buffer& buffer, bool is_whole) {
  const Count bytes = buffer.bytes();
  if (is_whole || bytes <= 2 * kBytesAtEnd) return add_stretch(0, buffer, 0, bytes);
  return add_stretch(3 * add_stretch(0, buffer, 0, kBytesAtEnd), buffer, bytes - kBytesAtEnd, kBytesAtEnd);
}

}  // namespace strictmpi::checks
