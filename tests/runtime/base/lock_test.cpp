#include "runtime/base/lock.h"

#include <gtest/gtest.h>

#include <mutex>
#include <thread>

namespace strictmpi {
namespace {

// Each adds to a count in two steps, between which another thread would spoil it.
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

TEST(Lock, KeepsOutRareVisitorsAndThenAnyThread) {
  constexpr long kVisits = 2000;
  LockContest contest;
  std::atomic<int> visitors_left = 2;
  auto visit = [&](bool is_rare) {
    Lock::is_rare_visitor = is_rare;
    for (long done = 0; done < kVisits; ++done) contest.add_one();
    --visitors_left;
  };
  long favourites_share = 0;
  std::jthread([&] {
    contest.favour_this_thread();
    const std::jthread visitors([&] {
      visit(true);
      visit(false);
    });
    for (; visitors_left > 0; ++favourites_share) contest.add_one();
  }).join();
  EXPECT_EQ(contest.count(), favourites_share + 2 * kVisits);
}

}  // namespace
}  // namespace strictmpi
