#include "runtime/requests/request.h"

#include "runtime/objects/observer.h"
#include "runtime/progress/engine.h"

namespace strictmpi {

void Request::start(Request* parent) {
  // A request can be gone once it has begun, but the caller keeps one that is watched.
  Watcher* const watching = watcher.get();
  if (watching != nullptr) watching->starting();
  if (std::exchange(has_run_, true)) forget_last_run();
  if (parent != nullptr) notify(*parent);
  reopen();
  try {
    begin();
  } catch (...) {
    state_ = State::kInactive;
    if (watching != nullptr) watching->abandoned();
    drop_reference();
    throw;
  }
  if (watching != nullptr) watching->started();
}

[[gnu::noinline]] void Request::forget_last_run() {
  outcome_ = {};
  preceding_ = {};
  is_known_complete = false;
  parents_.clear();
}

void Request::reopen() {
  state_ = State::kRunning;
  add_reference();
}

void Request::complete() {
  state_ = State::kComplete;
  if (is_abandoned_) announce_unheard_error();
  if (watcher) watcher->completed(awaited_in != nullptr);
  for (Request* parent : parents_) {
    parent->preceding_.add(preceding_);
    parent->child_completed(*this);
  }
  engine().announce_change();
  drop_reference();
}

STRICTMPI_RARE void Request::announce_unheard_error() {
  if (!outcome_.error) return;
  outcome_.error->blame(made());
  observer().tolerated(*outcome_.error);
}

STRICTMPI_RARE void Request::fail(Problem problem) {
  if (!outcome_.error) outcome_.error = std::make_shared<Problem>(std::move(problem));
}

Watcher* Request::nearest_watcher() const {
  const Request* nearest = this;
  while (!nearest->watcher && nearest->has_parent()) nearest = nearest->parents_.front();
  return nearest->watcher.get();
}

bool Request::admits_data(Count bytes) {
  Watcher* watching = nearest_watcher();
  const std::shared_ptr<Problem> objection = watching != nullptr ? watching->data_arriving(bytes) : nullptr;
  if (objection) fail(*objection);
  return !objection;
}

void Request::reveal_completion() {
  learn(preceding_);
  if (watcher) watcher->collected();
}

STRICTMPI_HOT Outcome Request::collect() {
  Outcome outcome = inspect();
  state_ = State::kInactive;
  return outcome;
}

void Request::abandon() {
  is_abandoned_ = true;
  if (watcher) watcher->abandoned();
  if (is_complete()) announce_unheard_error();
  release();
}

void add_needs(const Request& request, Needs& needs) {
  if (request.is_active() && !request.is_complete()) request.list_needs(needs);
}

Outcome wait_for(Request& request) {
  if (!request.is_complete()) request.await();
  auto needs = [&] {
    Alternatives only(1);
    add_needs(request, only.front());
    return only;
  };
  engine().wait_for(request, needs);
  request.reveal_completion();
  return request.collect();
}

STRICTMPI_HOT Outcome run(const Ref<Request>& request) {
  request->start();
  return wait_for(*request);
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
