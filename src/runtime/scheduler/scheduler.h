// Where the standard allows several outcomes, the engine asks the scheduler which to take, and tells it which it took.
// Most runs have no scheduler, and take whatever comes first. runtime/replay/ has the one that records and replays.
//
// A scheduler can only make the engine wait, so every answer leads to an execution that the standard allows. All
// functions are called with the library's lock held.
#pragma once

#include <absl/container/inlined_vector.h>

#include "runtime/protocol/trace.h"

namespace strictmpi {

using protocol::ChoiceKind;
using protocol::ChoicePoint;
using protocol::TraceEvent;
using EventType = TraceEvent::Type;

struct OperationId {
  ChoicePoint point(ChoiceKind kind, std::uint32_t signature) const { return {position, signature, thread, kind}; }

  Count position = 0;
  // The operation's number in the trace.
  std::uint32_t serial = 0;
  protocol::Stream thread = 0;
};

struct Decision {
  bool is_forced() const { return !values.empty(); }

  // The poll has to say "not yet".
  bool must_fail = false;
  // The outcome that the call has to wait for, for as long as Scheduler::is_following(). It is free if there is none.
  absl::InlinedVector<int, 2> values = {};
};

class Scheduler {
 public:
  // Numbers an operation that the calling thread is about to start. The function can wait for the thread's turn, and
  // can delay an operation that competes with those of other ranks.
  virtual OperationId begin_operation(bool can_compete) = 0;
  // Numbers a probe that has ended. One that has found a message needs has_turn().
  virtual OperationId end_probe(bool has_found) = 0;
  virtual bool has_turn() = 0;

  // Returns a number that depends only on the calling thread and on how often it has asked.
  virtual std::uint64_t name_new_object() { return 0; }

  // Returns the point of the calling thread's probe, wait or test.
  virtual ChoicePoint next_point(ChoiceKind kind, std::uint32_t signature) = 0;
  // Returns the point of the next lock or atomic access that reaches the rank's nth window.
  virtual ChoicePoint next_access(Count window_number) = 0;
  // A poll that has to fail has made progress when this function returns.
  virtual Decision decide(const ChoicePoint& point, bool is_poll = false) = 0;
  // Logs what the call at `site` has taken. With no values, a poll has failed.
  virtual void note(const ChoicePoint& point, std::span<const int> values, Site site, OperationId operation = {}) = 0;

  // A poll that fails again is not traced, or a loop would fill the trace.
  virtual bool has_failed_before(const ChoicePoint& /*point*/) { return true; }

  // Once this turns false, all choices are free, even those that were decided before.
  virtual bool is_following() const { return false; }
  // The number of prescribed choices that the rank has yet to make.
  virtual Count choices_left() const { return 0; }
  virtual void stop_following() {}
  // The program has made the current call, which does not fit the choice that is due.
  virtual void diverge(ChoiceKind /*expected*/) {}

  // Fills in the event's rank and thread. `site` is described to the monitor, and becomes the event's detail.
  virtual void trace(TraceEvent /*event*/, Site /*site*/ = {}) {}
  // The rank waits or polls, and can do nothing until a packet comes.
  virtual void note_idle() {}
  virtual void finalize() {}

  protocol::Policies policies;
  bool is_tracing = false;

  static inline Scheduler* installed = nullptr;
};

// Operations that a check starts in this scope have no position, so that a new check leaves old recordings valid.
class OperationsOfCheck {
 public:
  OperationsOfCheck() { are_starting = true; }
  OperationsOfCheck(const OperationsOfCheck&) = delete;
  OperationsOfCheck& operator=(const OperationsOfCheck&) = delete;
  ~OperationsOfCheck() { are_starting = false; }

  [[gnu::tls_model("initial-exec")]] static inline constinit thread_local bool are_starting = false;
};

inline bool is_scheduling() {
  return unlikely(Scheduler::installed);
}

inline Scheduler& scheduler() {
  return *Scheduler::installed;
}

inline bool is_tracing() {
  return is_scheduling() && scheduler().is_tracing;
}

inline bool collectives_leave_early() {
  return is_scheduling() && scheduler().policies.collectives_leave_early;
}

// Traces an event that has only a key and an operation.
inline void trace_order(EventType type, std::uint64_t key, OperationId operation = {}) {
  if (is_tracing()) scheduler().trace({.type = type, .operation = operation.serial, .key = key});
}

}  // namespace strictmpi
