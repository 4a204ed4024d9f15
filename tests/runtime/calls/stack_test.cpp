// Tests the cache of call stacks, and that unwinding by cached rules agrees with libunwind.

#include "runtime/calls/stack.h"

#include <gtest/gtest.h>

#include <csignal>

namespace strictmpi {
namespace {

[[gnu::noinline]] StackId entry_point() {
  return capture_stack({address_of(__builtin_return_address(0)), address_of(__builtin_frame_address(0))});
}

[[gnu::noinline]] StackId wrapper() {
  return entry_point();
}

[[gnu::noinline]] StackId at_depth(int depth) {
  return depth == 0 ? entry_point() : at_depth(depth - 1);
}

// The two calls of wrapper() reach the entry point with the same return address and the same frame address.
TEST(Stack, TellsApartTwoCallersOfOneWrapper) {
  std::array<StackId, 3> first{};
  std::array<StackId, 3> second{};
  for (std::size_t round = 0; round < first.size(); ++round) {
    first[round] = wrapper();
    second[round] = wrapper();
  }
  EXPECT_NE(first[2], second[2]);
  EXPECT_EQ(first[0], first[2]);
  EXPECT_EQ(second[0], second[2]);
  EXPECT_EQ(pinned_addresses(first[0])[0], pinned_addresses(second[0])[0]);
  EXPECT_NE(pinned_addresses(first[0])[1], pinned_addresses(second[0])[1]);
}

[[gnu::noinline]] void compare_unwinders() {
  const EntryFrame entry = STRICTMPI_ENTRY_FRAME;
  std::array<Frame, 64> by_rules{};
  std::array<Frame, 64> by_libunwind{};
  const std::size_t depth = unwind_slowly(entry, by_libunwind);
  ASSERT_EQ(unwind(entry, by_rules), depth);
  EXPECT_GT(depth, 3U);
  auto fields_of = [](const Frame& frame) {
    return std::tuple(frame.return_address, frame.slot, frame.stack_pointer, frame.frame_pointer);
  };
  for (std::size_t index = 0; index < depth; ++index)
    EXPECT_EQ(fields_of(by_rules[index]), fields_of(by_libunwind[index])) << index;
}

[[gnu::noinline]] void compare_above_array(int length) {
  auto* array = static_cast<volatile char*>(alloca(length));
  array[0] = 0;
  compare_unwinders();
}

// The C library is optimized, so its frames have no frame pointers.
TEST(Stack, IsTheSameByRulesAsByLibunwind) {
  for (int length = 1; length < 5000; length *= 7) {
    compare_above_array(length);
    std::array values{2, 1, 3};
    std::qsort(values.data(), values.size(), sizeof(int), [](const void* /*one*/, const void* /*other*/) {
      compare_above_array(100);
      return 0;
    });
    const auto before = std::signal(
        SIGUSR1, [](int /*signal*/) { compare_unwinders(); });  // NOLINT(bugprone-signal-handler): it is raised here
    std::raise(SIGUSR1);
    std::signal(SIGUSR1, before);
  }
}

TEST(Stack, KeepsTheInnermostFramesOfADeepOne) {
  EXPECT_EQ(pinned_addresses(at_depth(100)).size(), 32U);
}

}  // namespace
}  // namespace strictmpi
