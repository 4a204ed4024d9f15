#include "checks/memory/kernel_mappings.h"

#include <gtest/gtest.h>
#include <sys/mman.h>

#include <algorithm>

namespace strictmpi::checks {
namespace {

// A page that can be read lies between two that cannot, so the kernel merges it with no other mapping.
TEST(KernelMappings, BothWaysFindAPageWithItsRights) {
  const Count page = getpagesize();
  void* const start = mmap(nullptr, 3 * page, PROT_NONE, MAP_PRIVATE | MAP_ANONYMOUS, -1, 0);
  const Interval middle{address_of(start) + page, address_of(start) + 2 * page};
  ASSERT_EQ(mprotect(pointer_to(middle.begin), page, PROT_READ), 0);

  const std::vector<KernelMapping> read = read_mappings(middle).value();
  for (const std::vector<KernelMapping>& mappings : {read, query_mappings(middle).value_or(read)}) {
    auto is_middle = [&](const KernelMapping& each) { return each.memory.begin == middle.begin; };
    const auto found = std::ranges::find_if(mappings, is_middle);
    ASSERT_NE(found, mappings.end());
    EXPECT_EQ(found->memory.end, middle.end);
    EXPECT_TRUE(found->is_readable && !found->is_writable && !found->is_of_file);
  }
  munmap(start, 3 * page);
}

}  // namespace
}  // namespace strictmpi::checks
