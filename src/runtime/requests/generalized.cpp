#include "runtime/requests/generalized.h"

namespace strictmpi {
namespace {

void keep_failure(Outcome& outcome, auto callback) {
  try {
    callback();
  } catch (const Problem& problem) {
    if (!outcome.error) outcome.error = std::make_shared<Problem>(problem);
  }
}

}  // namespace

void GeneralizedRequest::declare_complete() {
  const Ref<Request> kept = this;
  happens_before_completion();
  complete();
  if (!handle_after_free_) return;
  handle_after_free_.reset();
  callbacks_.free();
}

const Outcome& GeneralizedRequest::inspect() {
  Outcome outcome;
  keep_failure(outcome, [&] { callbacks_.query(outcome.status); });
  return outcome_ = outcome;
}

const Outcome& GeneralizedRequest::collect() {
  inspect();
  Outcome outcome = Request::collect();
  keep_failure(outcome, callbacks_.free);
  return outcome_ = outcome;
}

void GeneralizedRequest::abandon() {
  const Ref<Request> kept = this;
  if (!is_complete()) handle_after_free_.emplace(*this);
  Request::abandon();
  if (is_complete()) callbacks_.free();
}

}  // namespace strictmpi
