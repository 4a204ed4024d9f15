// Tests that the biased lock excludes other threads, both while it keeps its bias and after the bias is revoked.

#include "runtime/base/lock.h"

#include <gtest/gtest.h>

#include <mutex>
#include <thread>

namespace strictmpi {
namespace {

// Each thread increments a count in two steps, so an increment is lost if the lock lets two threads in.
class LockContest {
 public:
  void favour_this_thread() {
    const std::lock_guard guard(lock_);
    lock_.favour_this_thread();
  }

  void add_one() {
    const std::lock_guard guard(lock_);
    const long before = count_;
    count_ = before + 1;
  }

  long count() const { return count_; }

 private:
  Lock lock_;
  volatile long count_ = 0;
};

TEST(Lock, ExcludesRareUsersAndThenAnyThread) {
  constexpr long kIncrements = 2000;
  LockContest contest;
  std::atomic<int> phases_left = 2;
  auto run_phase = [&](bool is_rare) {
    Lock::is_rare_user = is_rare;
    for (long done = 0; done < kIncrements; ++done) contest.add_one();
    --phases_left;
  };
  long favourite_increments = 0;
  std::jthread([&] {
    contest.favour_this_thread();
    const std::jthread other_thread([&] {
      run_phase(true);
      run_phase(false);
    });
    for (; phases_left > 0; ++favourite_increments) contest.add_one();
  }).join();
  EXPECT_EQ(contest.count(), favourite_increments + 2 * kIncrements);
}

}  // namespace
}  // namespace strictmpi
