// Tests how many messages are staged, at given speeds of copying.

#include "runtime/p2p/staging_policy.h"

#include <gtest/gtest.h>

namespace strictmpi {
namespace {

constexpr Count kMessageBytes = 1 << 20;
constexpr std::chrono::microseconds kFastCopy{25};
constexpr std::chrono::microseconds kSlowCopy{200};

int count_staged(StagingPolicy& policy, int messages, std::chrono::microseconds copy_time) {
  int staged = 0;
  for (int message = 0; message < messages; ++message) {
    if (policy.skips(kMessageBytes)) continue;
    policy.note_copy(kMessageBytes, copy_time);
    ++staged;
  }
  return staged;
}

TEST(StagingPolicy, StagesAllButTheFirstMessagesWhileCopiesAreFast) {
  StagingPolicy policy(10 * kMessageBytes);
  EXPECT_EQ(count_staged(policy, 100, kFastCopy), 90);
}

TEST(StagingPolicy, OneSlowCopySkipsOneMessage) {
  StagingPolicy policy(0);
  EXPECT_EQ(count_staged(policy, 1, kSlowCopy), 1);
  EXPECT_EQ(count_staged(policy, 100, kFastCopy), 99);
}

TEST(StagingPolicy, SeldomTriesWhileCopiesAreSlowAndRecoversAfterwards) {
  StagingPolicy policy(0);
  EXPECT_LE(count_staged(policy, 10000, kSlowCopy), 20);
  EXPECT_GE(count_staged(policy, 10000, kFastCopy), 10000 - 1023);
}

}  // namespace
}  // namespace strictmpi
