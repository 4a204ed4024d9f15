#pragma once

#include <memory>

#include "runtime/base/intrusive_list.h"
#include "runtime/calls/stack.h"

namespace strictmpi {

// The policy for standard sends. One is held until it is matched, as the strictest legal MPI would hold it. But
// holding must not hang a program that finishes elsewhere, so a send that the program has waited for too long is
// released. A call site where that keeps happening is held only briefly, which still lets a cycle show, and not at all
// while its receivers take nothing. One whose sends the monitor has had released is never held again.
class HeldSend {
 public:
  static constexpr std::chrono::seconds kPatience{1};
  static constexpr std::chrono::milliseconds kBriefPatience{100};
  // Beyond this many bytes of released, unmatched messages, sends stay held.
  static constexpr Count kMaxBufferedBytes = Count{256} << 20;

  // With --buffering eager, a send of up to this size is not held.
  static constexpr Count kCommonEagerLimit = 64 << 10;

  HeldSend() = default;
  HeldSend(const HeldSend&) = delete;
  virtual ~HeldSend();

  // The program is waiting for it, so its time runs.
  void await();
  // An answer is on its way, which deserves the full time even at an eager site.
  void hold_afresh();
  // It has been matched, and is never released.
  void keep_for_good();
  bool can_be_released() const;
  bool try_release();

  StackId site = 0;

 protected:
  virtual Count bytes() const = 0;
  // Completes the send, with a copy of whatever data has not left yet.
  virtual void release() = 0;

 private:
  friend void release_overdue_sends();
  friend void release_awaited_sends(const std::shared_ptr<void>& receipt);
  enum class State : std::uint8_t { kUnwatched, kWatched, kSettled };

  static ListLinks<HeldSend>& links_of(HeldSend& send) { return send.links_; }
  void watch();
  void leave(State next);

  State state_ = State::kUnwatched;
  Count buffered_bytes_ = 0;
  // Set when the rank first idles, so that a send which is matched promptly never reads the clock.
  Clock::time_point watched_since_{};
  ListLinks<HeldSend> links_;
  std::shared_ptr<void> receipt_;
};

// Releases the sends whose time has run out.
void release_overdue_sends();
// Releases all that the program has waited for. Each keeps the receipt until it has been received.
void release_awaited_sends(const std::shared_ptr<void>& receipt);

}  // namespace strictmpi
