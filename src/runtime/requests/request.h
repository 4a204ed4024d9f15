#pragma once

#include <absl/container/inlined_vector.h>

#include <memory>

#include "runtime/base/pooled.h"
#include "runtime/errors/errhandler.h"
#include "runtime/errors/problem.h"
#include "runtime/ordering/strand.h"
#include "runtime/progress/need.h"
#include "runtime/requests/watcher.h"

namespace strictmpi {

// The default one is the standard's empty status.
struct Status {
  int source = kAnySource;
  int tag = kAnyTag;
  Count bytes = 0;
  bool is_cancelled = false;
};

struct Outcome {
  Status status;
  std::shared_ptr<Problem> error = nullptr;

  void throw_if_failed() const {
    if (error) refuse(*error);
  }
};

// An operation, whether or not the program has a handle to it. It is made inactive, and keeps itself alive while it
// runs. The blocking, nonblocking and persistent forms of a call differ only in what they do with it.
class Request : public Object, public Pooled {
 public:
  static constexpr Kind kKind = Kind::kRequest;

  // Errors are raised on `owner`.
  explicit Request(ErrorTarget* owner) : Object(kKind), owner_(owner) {}

  // `parent` is told when it has completed.
  void start(Request* parent = nullptr);
  // Tells one more parent when this run has completed.
  void notify(Request& parent) { parents_.push_back(&parent); }
  // Started, and not yet collected by a wait or test.
  bool is_active() const { return state_ != State::kInactive; }
  bool is_complete() const { return state_ == State::kComplete; }
  ErrorTarget* owner() const { return owner_.get(); }
  void set_owner(ErrorTarget& owner) { owner_ = owner; }

  // The outcome of a complete request.
  virtual Outcome inspect() { return outcome_; }
  // As inspect(), and makes it inactive.
  virtual Outcome collect();
  // The calling thread learns that it is complete, and so of all that it had to wait for.
  void reveal_completion();
  // The program frees its handle, perhaps before completion.
  virtual void abandon();

  virtual void cancel() {}
  // The program has begun to wait or test for it.
  virtual void await() {}
  // Adds what a running request cannot complete without.
  virtual void list_needs(Needs& /*needs*/) const {}
  // See Engine::resume_later().
  virtual void resume() {}
  // A receive that no message has matched.
  virtual bool is_posted() const { return false; }
  // Whether it can be neither cancelled nor freed while it is active.
  virtual bool must_be_completed() const { return false; }

  bool is_persistent = false;
  // MPI_Request_get_status or a relative has told the program that this run is complete.
  bool is_known_complete = false;
  // The call in which a thread is waiting for it.
  const Call* awaited_in = nullptr;
  Ref<Watcher> watcher;

 protected:
  virtual void begin() = 0;
  virtual void child_completed(Request& /*child*/) {}
  bool has_parent() const { return !parents_.empty(); }
  // This may destroy the request.
  void complete();
  // Makes a complete request run on, so that a cancellation can be answered.
  void reopen();
  // Only the first error is kept.
  void fail(Problem problem);
  // To be asked before data is written to the program's memory. If it may not be, the request has failed.
  bool admits_data(Count bytes);

  Outcome outcome_;
  // What other ranks have done before this run could complete.
  VectorClock preceding_;

 private:
  enum class State : std::uint8_t { kInactive, kRunning, kComplete };

  void forget_last_run();
  void announce_unheard_error();
  Watcher* nearest_watcher() const;

  State state_ = State::kInactive;
  bool has_run_ = false;
  bool is_abandoned_ = false;
  Ref<ErrorTarget> owner_;
  absl::InlinedVector<Request*, 1> parents_;
};

// The needs of a request, which has none unless it is running.
void add_needs(const Request& request, Needs& needs);

// Waits for a request that has been started.
Outcome wait_for(Request& request);

// The three forms of an operation.
Outcome run(const Ref<Request>& request);
Ref<Request> started(Ref<Request> request);
Ref<Request> persistent(Ref<Request> request);

}  // namespace strictmpi
