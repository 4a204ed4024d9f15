// The base class of every operation. A function such as make_send() creates an inactive request, and the blocking,
// nonblocking and persistent forms of a call differ only in whether they pass it to run(), started() or persistent().
//
// One run goes from start(), which calls the subclass's begin(), through complete(), which the subclass calls, often
// from a packet handler, to collect(), which makes the request inactive again.
#pragma once

#include <absl/container/inlined_vector.h>

#include <memory>

#include "runtime/base/pooled.h"
#include "runtime/buffering/blocking_log.h"
#include "runtime/clocks/logical_thread.h"
#include "runtime/datatypes/layout.h"
#include "runtime/errors/problem.h"
#include "runtime/objects/errhandler.h"
#include "runtime/objects/handle_table.h"
#include "runtime/progress/task.h"
#include "runtime/progress/wait_for_edge.h"
#include "runtime/requests/watcher.h"
#include "runtime/scheduler/scheduler.h"

namespace strictmpi {

// A default-constructed Status is the standard's empty status.
struct Status {
  // What `bytes` is the size of. It travels in the program's status, so that queries of the count can be checked.
  enum Subject : std::uint8_t {
    kAnyData,
    kSend,
    kCancelledOperation,
    kNoOperation,
    // This value plus a Number stands for data that consists of such numbers.
    kFirstNumber,
  };

  static Subject subject_of(const Layout& layout) {
    const Basic* basic = layout.unit() != nullptr ? layout.unit()->as_basic() : nullptr;
    return basic != nullptr ? static_cast<Subject>(kFirstNumber + static_cast<int>(basic->number)) : kAnyData;
  }

  int source = kAnySource;
  int tag = kAnyTag;
  Count bytes = 0;
  bool is_cancelled = false;
  Subject subject = kAnyData;
};

// Copying the constant is faster than building a status field by field and then copying that.
inline constexpr Status kEmptyStatus;

struct Outcome {
  Status status;
  std::shared_ptr<Problem> error = nullptr;

  void throw_if_failed() const {
    if (error) refuse(*error);
  }
};

// An operation, whether or not the program has a handle to it. A request holds a reference to itself while it runs.
class Request : public Task, public Pooled {
 public:
  static constexpr Kind kKind = Kind::kRequest;

  // Errors are raised on `owner`.
  explicit Request(ErrorTarget* owner) : Task(kKind), owner_(owner) {}

  // Like Object::publish(). A request is published only by the call that has made it, or by one that repeats that.
  void publish() {
    hold(unlikely(handle().serial != 0) ? handle().serial : handle_table(kKind).add(*this));
    if (unlikely(!made().is_known())) record_creating_call();
  }

  // Starts a run. When the run completes, `parent` gets a call of child_completed().
  void start(Request* parent = nullptr);
  // The run of a blocking call.
  virtual Outcome start_and_wait();
  // Adds a further parent for the current run.
  [[gnu::noinline]] void notify(Request& parent) { parents_.push_back(&parent); }
  ErrorTarget* owner() const { return owner_.get(); }
  // Identifies the current run to the scheduler. Children have their parent's.
  OperationId operation() const { return operation_; }
  void set_owner(ErrorTarget& owner) { owner_ = owner; }

  // Returns the outcome of a complete request, which is valid until the next start.
  virtual const Outcome& inspect() { return outcome_; }
  // Like inspect(), but also makes the request inactive. A subclass that overrides inspect() overrides this function
  // too.
  virtual const Outcome& collect() {
    state_ = State::kInactive;
    return outcome_;
  }
  // Returns what inspect() or collect() has last returned.
  const Outcome& outcome() const { return outcome_; }
  // Records that the calling thread has seen the completion, so that all that the request waited for happens before the
  // thread's next operation.
  void reveal_completion();
  // Moves the dependencies of a complete run to `all`, for log_blocking_point().
  void take_dependencies(Dependencies& all) {
    if (!dependencies_.empty()) move_dependencies(all);
  }
  // Returns whether a test has to answer "not yet" although the run is complete. The first tests of a standard send
  // that buffering is involved in do, so that a later wait is a blocking point whatever the timing.
  bool denies_test();
  // Whether the run has a standard send that buffering is involved in.
  bool depends_on_buffering() const { return std::ranges::any_of(dependencies_, &Dependency::is_standard_send); }
  // Whether it can matter if another rank's operation comes before this one.
  virtual bool can_compete() const { return true; }
  // Whether only the program's own calls complete the run, so that it may count on the next test.
  virtual bool is_local() const { return false; }
  // Called when the program frees its handle, perhaps before completion.
  virtual void abandon();

  // Implements MPI_Cancel.
  void mark_for_cancellation();
  virtual void cancel() {}
  // Called when the program waits or tests for the request, and for nothing else that cannot be buffered.
  virtual void await() {}
  // Returns whether await() can make a difference, because the request has a standard send.
  virtual bool has_standard_send() const { return false; }
  // Adds the wait-for edges of a running request: what it cannot complete without.
  virtual void list_edges(WaitForEdges& /*edges*/) const {}
  // Returns whether the request is a receive that no message has matched.
  virtual bool is_posted() const { return false; }
  // Returns whether the request can be neither cancelled nor freed while it is active.
  virtual bool must_be_completed() const { return false; }
  // Returns whether a later call with the same arguments can start this request, instead of making another.
  bool can_be_repeated() const { return can_be_repeated_; }

  // Returns null unless the request's own record has room for its watcher.
  virtual WatcherRoom* watcher_room() { return nullptr; }

  bool is_persistent = false;
  // MPI_Request_get_status or one of its variants has shown the program that this run is complete.
  bool is_known_complete = false;
  bool is_marked_for_cancellation = false;
  // The call in which a thread is waiting for the request, or null.
  const Call* awaited_in = nullptr;
  Ref<Watcher> watcher;

 protected:
  virtual void begin() = 0;
  virtual void child_completed(Request& /*child*/) {}
  bool has_run() const { return has_run_; }
  Watcher* nearest_watcher() const;
  bool has_parent() const { return !parents_.empty(); }
  // Ends the run and notifies the parents, which may destroy the request.
  void complete();
  // Records that the current call leads to the completion, for which another thread may be waiting.
  void happens_before_completion();
  // Makes a complete request run on, so that a cancellation can be answered.
  void reopen();
  // Records an error without completing the request. Only the first error is kept.
  void fail(const Problem& problem);
  // Returns whether data may be written to the program's memory, and fails the request if not. A subclass calls this
  // function before it writes. See Watcher::data_arriving().
  bool may_write_data(Count bytes, bool is_staged = false);
  void copy_staged(std::byte* to, Bytes data) const;

  Outcome outcome_;
  // The vector clock of the events in other ranks or threads that happen before this run's completion.
  VectorClock completion_clock_;
  // What this run would have waited for without buffering. Parents take over their children's.
  Dependencies dependencies_;
  // The number of blocking points that had been logged when this run started.
  Count started_at_ = 0;
  bool can_be_repeated_ = false;

 private:
  STRICTMPI_RARE void move_dependencies(Dependencies& all);
  void take_operation_id(const Request* parent);
  void undo_start();
  void forget_last_run();
  void forget_rare_results();
  void notify_parents();
  void report_error_of_freed_request();

  std::uint8_t denied_tests_ = 0;
  OperationId operation_;
  bool has_run_ = false;
  bool is_abandoned_ = false;
  Ref<ErrorTarget> owner_;
  absl::InlinedVector<Request*, 1> parents_;
};

template <class Operation>
class WithWatcherRoom final : public Operation {
 public:
  using Operation::Operation;
  STRICTMPI_HOT ~WithWatcherRoom() override { this->watcher = nullptr; }

  WatcherRoom* watcher_room() override { return &room_; }

 private:
  WatcherRoom room_;
};

// `is_watched` says that the request is going to get a watcher, so that one record should hold both.
template <class Operation, class... Arguments>
Ref<Request> allocate_request(bool is_watched, Arguments&&... arguments) {
  if (is_watched) return make_ref<WithWatcherRoom<Operation>>(std::forward<Arguments>(arguments)...);
  return make_ref<Operation>(std::forward<Arguments>(arguments)...);
}

// Adds the wait-for edges of a request, which has none unless it is running.
void add_edges(const Request& request, WaitForEdges& edges);

// Waits until a request that has been started is complete, but leaves it active. The wait is logged as that of
// `waiting`, or else of the current call.
void block_until_complete(Request& request, const Call* waiting = nullptr);
// Waits for a request that has been started.
Outcome wait_for(Request& request);

// The blocking, nonblocking and persistent forms of an operation.
inline Outcome run(const Ref<Request>& request) {
  return request->start_and_wait();
}
Ref<Request> started(Ref<Request> request);
Ref<Request> persistent(Ref<Request> request);

}  // namespace strictmpi
