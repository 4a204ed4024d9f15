#include "runtime/requests/completion.h"

#include <absl/cleanup/cleanup.h>
#include <algorithm>

#include "runtime/progress/engine.h"

namespace strictmpi {
namespace {

bool is_active(const Ref<Request>& request) {
  return request && request->is_active();
}
bool is_complete(const Ref<Request>& request) {
  return request && request->is_complete();
}
bool is_running(const Ref<Request>& request) {
  return is_active(request) && !request->is_complete();
}

[[gnu::noinline]] Alternatives needs_of(std::span<const Ref<Request>> requests, Quorum quorum) {
  Alternatives alternatives(quorum == Quorum::kAll ? 1 : 0);
  for (const Ref<Request>& request : requests) {
    if (!is_active(request)) continue;
    if (quorum != Quorum::kAll) alternatives.emplace_back();
    add_needs(*request, alternatives.back());
  }
  return alternatives;
}

void mark_awaited(std::span<const Ref<Request>> requests, const Call* call) {
  for (const Ref<Request>& request : requests) {
    if (request) request->awaited_in = call;
  }
}

bool reach(std::span<const Ref<Request>> requests, Quorum quorum, Manner manner) {
  auto first_running = requests.begin();
  auto is_reached = [&] {
    if (quorum != Quorum::kAll) return std::ranges::any_of(requests, is_complete);
    first_running = std::find_if(first_running, requests.end(), is_running);
    return first_running == requests.end();
  };
  // The "some" forms promise fairness, so they take in what has arrived even if they could return at once.
  if (quorum == Quorum::kSome) engine().progress();
  if (is_reached()) return true;

  for (const Ref<Request>& request : requests) {
    if (is_running(request)) request->await();
  }
  auto needs = [&] { return needs_of(requests, quorum); };
  if (manner != Manner::kWait) return engine().poll(is_reached, needs);

  mark_awaited(requests, &current_call());
  const absl::Cleanup unmark = [&] { mark_awaited(requests, nullptr); };
  return engine().wait_until(is_reached, needs);
}

Outcome outcome_of(Request& request, Manner manner) {
  request.reveal_completion();
  return manner == Manner::kPeek ? request.inspect() : request.collect();
}

}  // namespace

Completion::Completion(Request& request, std::size_t index, Manner manner)
    : index(index), outcome(outcome_of(request, manner)), was_freed(manner != Manner::kPeek && !request.is_persistent) {
  request.is_known_complete = manner == Manner::kPeek;
  if (outcome.error) outcome.error->blame_operation(request.made());
  if (was_freed) request.release();
}

STRICTMPI_HOT Completions complete_requests(std::span<const Ref<Request>> requests, Quorum quorum, Manner manner) {
  Completions completions;
  completions.had_active = std::ranges::any_of(requests, is_active);
  completions.is_reached = !completions.had_active || reach(requests, quorum, manner);
  if (!completions.is_reached) return completions;

  if (quorum == Quorum::kAll) completions.list.reserve(requests.size());
  for (std::size_t index = 0; index < requests.size(); ++index) {
    if (!is_complete(requests[index])) continue;
    completions.list.emplace_back(*requests[index], index, manner);
    if (quorum == Quorum::kAny) break;
  }
  return completions;
}

}  // namespace strictmpi
