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

[[gnu::noinline]] Alternatives needs_of(const Requests& requests, Quorum quorum) {
  Alternatives alternatives(quorum == Quorum::kAll ? 1 : 0);
  for (const Ref<Request>& request : requests) {
    if (!is_active(request)) continue;
    if (quorum != Quorum::kAll) alternatives.emplace_back();
    add_needs(*request, alternatives.back());
  }
  return alternatives;
}

void mark_awaited(const Requests& requests, const Call* call) {
  for (const Ref<Request>& request : requests) {
    if (request) request->awaited_in = call;
  }
}

bool reach(const Requests& requests, Quorum quorum, Manner manner) {
  const auto* first_running = requests.begin();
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

Completion take(Request& request, std::size_t index, Manner manner) {
  const bool peeks = manner == Manner::kPeek;
  request.reveal_completion();
  Completion completion{index, peeks ? request.inspect() : request.collect(), !peeks && !request.is_persistent};
  request.is_known_complete = peeks;
  if (completion.outcome.error) completion.outcome.error->blame_operation(request.made());
  if (completion.was_freed) request.release();
  return completion;
}

}  // namespace

STRICTMPI_HOT Completions complete_requests(const Requests& requests, Quorum quorum, Manner manner) {
  Completions completions;
  completions.had_active = std::ranges::any_of(requests, is_active);
  completions.is_reached = !completions.had_active || reach(requests, quorum, manner);
  if (!completions.is_reached) return completions;

  if (quorum == Quorum::kAll) completions.list.reserve(requests.size());
  for (std::size_t index = 0; index < requests.size(); ++index) {
    if (!is_complete(requests[index])) continue;
    completions.list.push_back(take(*requests[index], index, manner));
    if (quorum == Quorum::kAny) break;
  }
  return completions;
}

}  // namespace strictmpi
