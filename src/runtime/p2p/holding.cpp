#include "runtime/p2p/holding.h"

#include <absl/container/flat_hash_map.h>

#include "runtime/base/immortal.h"
#include "runtime/job/options.h"

namespace strictmpi {
namespace {

// What an unmatched message costs the two ranks apart from its data.
constexpr Count kBookkeepingBytes = 512;

// One alone can be a slow start, or a reply that is on its way.
constexpr int kReleasesThatMakeAHabit = 2;

// Each look goes through all that are watched, so the more there are, the rarer it has to be.
constexpr std::chrono::nanoseconds kPausePerSend{400};

struct CallSite {
  bool is_often_overdue() const { return overdue >= kReleasesThatMakeAHabit; }
  bool is_eager() const {
    return has_stalled || (is_often_overdue() && released_since_receipt >= kReleasesThatMakeAHabit);
  }

  Count overdue = 0;
  // Since one that had been released was last matched.
  Count released_since_receipt = 0;
  bool has_stalled = false;
};

struct Holding {
  IntrusiveList<HeldSend> watched;
  Clock::time_point next_look;
  // Those that have had a send released.
  absl::flat_hash_map<StackId, CallSite> sites;
  Count buffered_bytes = 0;
  const Options& options = process_options();

  CallSite site(StackId stack) const {
    if (sites.empty()) return {};
    const auto position = sites.find(stack);
    return position != sites.end() ? position->second : CallSite();
  }
};

}  // namespace

HeldSend::~HeldSend() {
  leave(State::kSettled);
  if (buffered_bytes_ == 0) return;
  immortal<Holding>().buffered_bytes -= buffered_bytes_;
  immortal<Holding>().sites[site].released_since_receipt = 0;
}

void HeldSend::watch() {
  state_ = State::kWatched;
  watched_since_ = {};
  immortal<Holding>().watched.push_back(*this, links_of);
}

void HeldSend::leave(State next) {
  if (state_ == State::kWatched) immortal<Holding>().watched.erase(*this, links_of);
  state_ = next;
}

void HeldSend::await() {
  if (state_ != State::kUnwatched) return;
  const auto& holding = immortal<Holding>();
  const bool is_eager =
      holding.site(site).is_eager() || (holding.options.is_buffering_eager && bytes() <= kCommonEagerLimit);
  if (!is_eager || !try_release()) watch();
}

void HeldSend::hold_afresh() {
  if (state_ == State::kSettled || site == 0) return;
  leave(State::kUnwatched);
  watch();
}

void HeldSend::keep_for_good() {
  leave(State::kSettled);
}

bool HeldSend::can_be_released() const {
  return immortal<Holding>().buffered_bytes + bytes() + kBookkeepingBytes <= kMaxBufferedBytes;
}

STRICTMPI_RARE bool HeldSend::try_release() {
  if (state_ == State::kSettled || !can_be_released()) return false;
  try {
    release();
  } catch (const std::bad_alloc&) {
    return false;
  }
  leave(State::kSettled);
  buffered_bytes_ = bytes() + kBookkeepingBytes;
  immortal<Holding>().buffered_bytes += buffered_bytes_;
  ++immortal<Holding>().sites[site].released_since_receipt;
  return true;
}

void release_overdue_sends() {
  auto& holding = immortal<Holding>();
  const Clock::time_point now = Clock::now();
  if (now < holding.next_look) return;
  holding.next_look = now;
  for (HeldSend* next = holding.watched.front(); next != nullptr;) {
    HeldSend& send = *std::exchange(next, next->links_.next);
    holding.next_look += kPausePerSend;
    if (send.watched_since_ == Clock::time_point()) send.watched_since_ = now;
    const Clock::duration patience =
        holding.site(send.site).is_often_overdue() ? HeldSend::kBriefPatience : HeldSend::kPatience;
    if (now - send.watched_since_ >= patience && send.try_release()) ++holding.sites[send.site].overdue;
  }
}

void release_awaited_sends(const std::shared_ptr<void>& receipt) {
  auto& holding = immortal<Holding>();
  for (HeldSend* next = holding.watched.front(); next != nullptr;) {
    HeldSend& send = *std::exchange(next, next->links_.next);
    if (!send.try_release()) continue;
    send.receipt_ = receipt;
    holding.sites[send.site].has_stalled = true;
  }
}

}  // namespace strictmpi
