#include "checks/memory/checksum.h"

#include <algorithm>
#include <array>
#include <random>
#include <vector>

#include "property.h"

namespace strictmpi::checks {
namespace {

Interval interval_of(const std::vector<unsigned char>& bytes) {
  return {address_of(bytes.data()), address_of(bytes.data() + bytes.size())};
}

std::uint64_t checksum_of_vector(const std::vector<unsigned char>& bytes) {
  return checksum_of_bytes(interval_of(bytes));
}

TEST(Checksum, ChangesWithAnyBit) {
  expect_property(500, [] {
    const int length = pick(1, 5000);
    std::vector<unsigned char> bytes(length, pick(0, 255));
    const std::uint64_t before = checksum_of_vector(bytes);
    bytes[pick(0, length - 1)] ^= 1 << pick(0, 7);
    RC_ASSERT(checksum_of_vector(bytes) != before);
  });
}

std::vector<unsigned char> pick_bytes(int length) {
  std::vector<unsigned char> bytes(length);
  std::ranges::generate(bytes, std::minstd_rand(pick(1, 1000)));
  return bytes;
}

TEST(Checksum, IsTheSameWhenTakenDuringACopy) {
  expect_property(100, [] {
    const std::vector<unsigned char> original = pick_bytes(pick(0, 9) == 0 ? pick(100000, 300000) : pick(1, 3000));
    const std::uint64_t expected = checksum_of_vector(original);
    std::vector<unsigned char> bytes(original.size());
    RC_ASSERT(checksum_and_copy(interval_of(original), reinterpret_cast<std::byte*>(bytes.data())) == expected);
    RC_ASSERT(bytes == original);

    const int length = static_cast<int>(original.size());
    std::vector<unsigned char> replacement = pick_bytes(pick(0, 1) == 0 ? length : pick(1, length));
    RC_ASSERT(checksum_and_overwrite(interval_of(bytes), std::as_bytes(std::span(replacement))) == expected);
    replacement.insert(replacement.end(), original.begin() + std::ssize(replacement), original.end());
    RC_ASSERT(bytes == replacement);
  });
}

#if defined(__x86_64__)

// While the upper halves are in use, some processors run the program's own SSE code at half speed.
TEST(Checksum, LeavesTheUpperHalvesOfVectorRegistersClear) {
  if (!__builtin_cpu_supports("avx")) GTEST_SKIP() << "the processor has no AVX";
  const std::vector<unsigned char> bytes(4096, 7);
  using UpperHalves = std::array<std::array<std::uint64_t, 2>, 16>;
  UpperHalves found{};
  asm volatile("vzeroupper");
  checksum_of_vector(bytes);
  asm volatile(
      ".irp n, 0, 1, 2, 3, 4, 5, 6, 7, 8, 9, 10, 11, 12, 13, 14, 15\n"
      "vextractf128 $1, %%ymm\\n, 16 * \\n(%0)\n"
      ".endr"
      :
      : "r"(&found)
      : "memory");
  EXPECT_EQ(found, UpperHalves{});
}

#endif

}  // namespace
}  // namespace strictmpi::checks
