#include "runtime/p2p/held_send.h"

#include "runtime/base/no_destructor.h"
#include "runtime/config/options.h"
#include "runtime/config/timeouts.h"
#include "runtime/scheduler/scheduler.h"
#include "runtime/state/job.h"

namespace strictmpi {
namespace {

// The memory that an unmatched message takes on the two ranks, apart from its data.
constexpr Count kBookkeepingBytes = 512;
constexpr Count kFirstRunAheadBytes = 4 << 20;

// The number of sends that are released at once after a timeout. It grows while no held send is matched in time.
class RunAhead {
 public:
  bool has_credit() const { return credit_ > 0; }
  bool take_credit() { return credit_ > 0 && credit_-- > 0; }
  void note_timeout() {
    credit_ = next_grant_;
    next_grant_ = std::min(4 * next_grant_, kLargestGrant);
  }
  void note_prompt_match() { next_grant_ = kFirstGrant; }
  void stop() { credit_ = 0; }

 private:
  static constexpr Count kFirstGrant = 64;
  static constexpr Count kLargestGrant = 1 << 14;

  Count credit_ = 0;
  Count next_grant_ = kFirstGrant;
};

struct HeldSends {
  RunAhead& run_ahead(bool is_large) { return is_large ? large_sends : small_sends; }
  bool fits_run_ahead(Count bytes) const { return buffered_bytes == 0 || buffered_bytes + bytes <= run_ahead_bytes; }

  IntrusiveList<HeldSend> watched;
  Clock::time_point next_search;
  RunAhead small_sends;
  RunAhead large_sends;
  Count buffered_bytes = 0;
  // Beyond this many buffered bytes, a sender waits for as long as its receivers keep taking messages.
  Count run_ahead_bytes = kFirstRunAheadBytes;
  Count deliveries = 0;
  const Options& options = process_options();
};

}  // namespace

void HeldSend::end_hold() {
  if (state_ == State::kUnwatched) return;
  auto& held = singleton<HeldSends>();
  if (state_ == State::kWatched) held.small_sends.note_prompt_match();
  change_state(State::kUnwatched);
  watched_since_ = {};
  if (buffered_bytes_ == 0) return;
  ++held.deliveries;
  held.buffered_bytes -= std::exchange(buffered_bytes_, 0);
}

void HeldSend::change_state(State next) {
  auto& watched = singleton<HeldSends>().watched;
  if (state_ == State::kWatched) watched.erase(*this, links_of);
  if (next == State::kWatched) watched.push_back(*this, links_of);
  state_ = next;
}

Count HeldSend::charge() const {
  return bytes() + kBookkeepingBytes;
}

void HeldSend::begin_hold() {
  if (state_ != State::kUnwatched) return;
  auto& held = singleton<HeldSends>();
  RunAhead& run_ahead = held.run_ahead(is_large());
  if (!held.fits_run_ahead(charge())) run_ahead.stop();
  const bool skips_hold = may_be_relied_on() || run_ahead.take_credit();
  if (!skips_hold || !try_release()) change_state(State::kWatched);
}

void HeldSend::keep_held() {
  if (state_ != State::kReleased) change_state(State::kKeptHeld);
}

bool HeldSend::may_be_relied_on() const {
  return singleton<HeldSends>().options.is_buffering_eager && !is_large();
}

// A send that is being cancelled has to complete by itself.
bool HeldSend::may_be_buffered() const {
  return !is_scheduling() || scheduler().policies.buffers_sends || may_be_relied_on() || state_ == State::kKeptHeld;
}

bool HeldSend::can_be_released() const {
  return may_be_buffered() && singleton<HeldSends>().buffered_bytes + charge() <= kMaxBufferedBytes;
}

STRICTMPI_RARE bool HeldSend::try_release() {
  if (state_ == State::kReleased || !can_be_released()) return false;
  try {
    complete_early();
  } catch (const std::bad_alloc&) {
    return false;
  }
  change_state(State::kReleased);
  buffered_bytes_ = charge();
  singleton<HeldSends>().buffered_bytes += buffered_bytes_;
  return true;
}

Clock::time_point HeldSend::release_if_overdue(Clock::time_point now) {
  auto& held = singleton<HeldSends>();
  const bool fits = held.fits_run_ahead(charge());
  // A sender that has used up its memory for running ahead lets its receivers catch up entirely.
  const bool is_catching_up = held.deliveries != deliveries_seen_ && held.buffered_bytes > 0;
  if (watched_since_ == Clock::time_point() || is_catching_up) watched_since_ = now;
  deliveries_seen_ = held.deliveries;

  const Clock::duration short_hold = timeout::kHeldSend + timeout::kHeldSendPerRank * job_memory().size();
  const Clock::time_point due = watched_since_ + (fits && !is_large() ? short_hold : timeout::kLongHeldSend);
  if (now < due) return due;
  if (!try_release()) return kNever;
  held.run_ahead_bytes = fits ? held.run_ahead_bytes : 4 * held.buffered_bytes;
  held.run_ahead(is_large()).note_timeout();
  return now;
}

Clock::time_point release_overdue_sends() {
  auto& held = singleton<HeldSends>();
  if (held.watched.empty()) return kNever;
  const Clock::time_point now = Clock::now();
  if (now < held.next_search) return held.next_search;
  held.next_search = now;
  Clock::time_point due = kNever;
  for (HeldSend* next = held.watched.front(); next != nullptr;) {
    HeldSend& send = *std::exchange(next, next->links_.next);
    held.next_search += timeout::kOverdueSearchPerSend;
    due = std::min(due, send.release_if_overdue(now));
  }
  return due;
}

bool are_small_sends_held_briefly() {
  const auto& held = singleton<HeldSends>();
  return held.buffered_bytes == 0 && !held.small_sends.has_credit() && !held.options.is_buffering_eager &&
         !is_scheduling();
}

bool is_about_to_release_send() {
  const HeldSend* first = singleton<HeldSends>().watched.front();
  return first != nullptr && first->can_be_released();
}

}  // namespace strictmpi
