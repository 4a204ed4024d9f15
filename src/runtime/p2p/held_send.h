// The buffering policy for standard and ready sends. A send is held, which means left incomplete, until it is matched.
// That costs nothing while receivers keep up. Once the program has waited a short time for a send, the send is
// released: its data is buffered and its request completes. Further sends are then released at once, so that the sender
// runs ahead of a slow receiver, as it would on other MPIs.
//
// The policy decides only how fast the program runs and how much memory it takes. Dependence on buffering is proved
// from the order of calls (buffering/blocking_log.h), whichever sends are released.
#pragma once

#include "runtime/base/intrusive_list.h"
#include "runtime/calls/stack.h"

namespace strictmpi {

// The policy's state for one message at a time. Send (send_request.h) derives from this class.
class HeldSend {
 public:
  // Beyond this many bytes of released, unmatched messages, sends stay held.
  static constexpr Count kMaxBufferedBytes = Count{256} << 20;
  // Common MPIs buffer a send of up to this size, and so does --buffering eager.
  static constexpr Count kCommonEagerLimit = 64 << 10;

  HeldSend() = default;
  HeldSend(const HeldSend&) = delete;

  // Called when the program has nothing else to wait or test for. Starts the timeout, or releases the send at once.
  void begin_hold();
  // Called at the receiver's receipt or final reply.
  void end_hold();
  // Records that the send has been matched or is being cancelled, after which no timeout releases it.
  void keep_held();

  bool can_be_released() const;
  bool try_release();
  // Whether an option has the send count as buffered, so that the program may depend on that.
  bool may_be_relied_on() const;
  // False in a run in which the scheduler has nothing buffered.
  bool may_be_buffered() const;

 protected:
  ~HeldSend() = default;

  virtual Count bytes() const = 0;
  // Completes the send, with a copy of whatever data has not left yet.
  virtual void complete_early() = 0;

 private:
  friend Clock::time_point release_overdue_sends();

  // A send is watched while its timeout runs.
  enum class State : std::uint8_t { kUnwatched, kWatched, kKeptHeld, kReleased };

  static ListLinks<HeldSend>& links_of(HeldSend& send) { return send.links_; }
  void change_state(State next);
  bool is_large() const { return bytes() > kCommonEagerLimit; }
  Count charge() const;
  // Returns the time at which to look at the send again.
  Clock::time_point release_if_overdue(Clock::time_point now);

  State state_ = State::kUnwatched;
  Count buffered_bytes_ = 0;
  // Set when the rank first idles, so that a send which is matched promptly never reads the clock.
  Clock::time_point watched_since_{};
  // How many released sends had been matched by `watched_since_`.
  Count deliveries_seen_ = 0;
  ListLinks<HeldSend> links_;
};

// Releases the sends whose timeout has expired. Returns the time at which the next call is due.
Clock::time_point release_overdue_sends();

// Returns whether an eager send would be held, and at most for the short timeout.
bool are_small_sends_held_briefly();

// Returns whether a timeout is going to release a send.
bool is_about_to_release_send();

}  // namespace strictmpi
