#include "runtime/requests/request.h"

#include "runtime/base/invariant.h"
#include "runtime/base/processor.h"
#include "runtime/buffering/free_choices.h"
#include "runtime/objects/observer.h"
#include "runtime/progress/engine.h"

namespace strictmpi {

STRICTMPI_HOT void Request::start(Request* parent) {
  STRICTMPI_CHECK(state_ != State::kRunning);
  if (is_scheduling()) take_operation_id(parent);
  // begin() can complete and so destroy the request, but the caller keeps a request alive if it has a watcher.
  Watcher* const watching = watcher.get();
  if (watching != nullptr) watching->starting();
  if (std::exchange(has_run_, true)) forget_last_run();
  started_at_ = log_position().points;
  note_thread_of_operation();
  if (unlikely(parent)) notify(*parent);
  reopen();
  try {
    begin();
  } catch (...) {
    undo_start();
    throw;
  }
  if (watching != nullptr) watching->started();
}

STRICTMPI_RARE void Request::take_operation_id(const Request* parent) {
  operation_ = parent != nullptr ? parent->operation_ : scheduler().begin_operation(can_compete());
}

STRICTMPI_RARE void Request::undo_start() {
  state_ = State::kInactive;
  if (watcher) watcher->abandoned();
  drop_reference();
}

void Request::forget_last_run() {
  outcome_.status = kEmptyStatus;
  completion_clock_ = {};
  denied_tests_ = 0;
  is_known_complete = false;
  is_marked_for_cancellation = false;
  if (unlikely(outcome_.error) || unlikely(!dependencies_.empty()) || unlikely(has_parent())) forget_rare_results();
}

[[gnu::noinline]] void Request::forget_rare_results() {
  outcome_.error.reset();
  dependencies_.clear();
  parents_.clear();
}

void Request::reopen() {
  state_ = State::kRunning;
  add_reference();
}

void Request::complete() {
  STRICTMPI_CHECK(state_ == State::kRunning);
  state_ = State::kComplete;
  if (is_abandoned_) report_error_of_freed_request();
  if (unlikely(awaited_in == nullptr) && watcher) watcher->data_paused();
  if (unlikely(has_parent())) notify_parents();
  engine().wake_waiters();
  drop_reference();
}

[[gnu::noinline]] void Request::notify_parents() {
  for (Request* parent : parents_) {
    parent->completion_clock_.add(completion_clock_);
    take_dependencies(parent->dependencies_);
    parent->child_completed(*this);
  }
}

STRICTMPI_RARE void Request::report_error_of_freed_request() {
  if (!outcome_.error) return;
  outcome_.error->blame(made());
  observer().tolerated(*outcome_.error);
}

STRICTMPI_RARE void Request::fail(const Problem& problem) {
  if (!outcome_.error) outcome_.error = std::make_shared<Problem>(problem);
}

Watcher* Request::nearest_watcher() const {
  const Request* nearest = this;
  while (unlikely(!nearest->watcher) && nearest->has_parent()) nearest = nearest->parents_.front();
  return nearest->watcher.get();
}

// A parent's watcher takes no part in copy_staged().
bool Request::may_write_data(Count bytes, bool is_staged) {
  Watcher* watching = nearest_watcher();
  const Problem* error = watching != nullptr ? watching->data_arriving(bytes, is_staged && watcher) : nullptr;
  if (error != nullptr) fail(*error);
  return error == nullptr;
}

void Request::copy_staged(std::byte* to, Bytes data) const {
  const BufferAccessScope moving(made());
  watcher ? watcher->copy_staged(to, data) : copy_between_cores(to, data.data(), data.size());
}

void Request::reveal_completion() {
  learn(completion_clock_);
  trace_order(EventType::kComplete, 0, operation_);
  if (watcher) watcher->collected();
}

void Request::move_dependencies(Dependencies& all) {
  std::ranges::move(std::exchange(dependencies_, {}), std::back_inserter(all));
}

bool Request::denies_test() {
  constexpr int kDeniedTests = 2;
  if (denied_tests_ == kDeniedTests || !depends_on_buffering()) return false;
  ++denied_tests_;
  return true;
}

void Request::happens_before_completion() {
  if (LogicalThread::forked != nullptr) completion_clock_.add(share_clock());
}

void Request::mark_for_cancellation() {
  is_marked_for_cancellation = true;
  note_cancellation(started_at_);
  happens_before_completion();
  cancel();
}

void Request::abandon() {
  is_abandoned_ = true;
  if (watcher) watcher->abandoned();
  if (is_complete()) report_error_of_freed_request();
  release();
}

void add_edges(const Request& request, WaitForEdges& edges) {
  if (request.is_active() && !request.is_complete()) request.list_edges(edges);
}

void block_until_complete(Request& request, const Call* waiting) {
  if (!request.is_complete()) request.await();
  auto edges = [&] {
    Alternatives only(1);
    add_edges(request, only.front());
    return only;
  };
  engine().wait_for(request, edges);
  Dependencies dependencies;
  request.take_dependencies(dependencies);
  if (!dependencies.empty()) log_blocking_point(dependencies, Blocking::kCertain, waiting);
}

Outcome wait_for(Request& request) {
  block_until_complete(request);
  request.reveal_completion();
  return request.collect();
}

STRICTMPI_HOT Outcome Request::start_and_wait() {
  start();
  return wait_for(*this);
}

STRICTMPI_HOT Ref<Request> started(Ref<Request> request) {
  request->start();
  return request;
}

Ref<Request> persistent(Ref<Request> request) {
  request->is_persistent = true;
  return request;
}

}  // namespace strictmpi
