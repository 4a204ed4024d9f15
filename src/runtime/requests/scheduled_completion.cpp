// A wait or test under a scheduler, which records or prescribes the requests that it completes.

#include <algorithm>

#include "runtime/base/hash.h"
#include "runtime/progress/engine.h"
#include "runtime/requests/awaiting.h"
#include "runtime/scheduler/scheduler.h"

namespace strictmpi {
namespace {

// Waits for the requests that the scheduler has chosen. Returns none if it stops following its plan before.
Indices await_chosen(std::span<const Ref<Request>> requests, Quorum quorum, const Decision& decision, ChoiceKind kind) {
  auto is_listed = [&](int index) { return index >= 0 && index < std::ssize(requests) && is_active(requests[index]); };
  if (quorum != Quorum::kAll && !std::ranges::all_of(decision.values, is_listed)) scheduler().diverge(kind);
  Indices indices;
  Requests chosen;
  for (int index = 0; index < std::ssize(requests); ++index) {
    if (!is_active(requests[index])) continue;
    const bool is_chosen = quorum == Quorum::kAll || std::ranges::binary_search(decision.values, index);
    if (!is_chosen && !(quorum == Quorum::kSome && requests[index]->is_known_complete)) continue;
    indices.push_back(index);
    chosen.push_back(requests[index]);
  }
  await_sends(chosen);
  auto has_all = [&] { return std::ranges::all_of(chosen, is_complete); };
  engine().wait_until([&] { return has_all() || !scheduler().is_following(); },
                      [&] { return edges_of_requests(chosen, Quorum::kAll); });
  return has_all() && scheduler().is_following() ? indices : Indices();
}

std::uint32_t signature_of(std::span<const Ref<Request>> requests, CompletionMode mode) {
  std::uint64_t signature = static_cast<std::uint64_t>(mode);
  for (const Ref<Request>& request : requests) {
    if (is_active(request)) signature = hash_of(signature, request->operation().thread, request->operation().position);
  }
  return signature << 1 | (mode == CompletionMode::kWait ? 0 : 1);
}

void trace_candidates(std::span<const Ref<Request>> requests) {
  for (int index = 0; index < std::ssize(requests); ++index) {
    if (!is_active(requests[index])) continue;
    const Request& request = *requests[index];
    scheduler().trace({.type = EventType::kCandidate,
                       .is_special = request.is_known_complete || request.is_local(),
                       .operation = request.operation().serial,
                       .source = index});
  }
  trace_order(EventType::kDecision, 0);
}

}  // namespace

STRICTMPI_RARE Indices await_as_scheduled(std::span<const Ref<Request>> requests, Quorum quorum, CompletionMode mode) {
  // A request that the program knows to be complete stays so.
  auto is_known = [](const Ref<Request>& request) { return is_active(request) && request->is_known_complete; };
  auto is_open = [&](const Ref<Request>& request) { return is_active(request) && !is_known(request); };
  const bool may_fail =
      quorum == Quorum::kAll ? std::ranges::any_of(requests, is_open) : std::ranges::none_of(requests, is_known);
  const bool is_poll = mode != CompletionMode::kWait && may_fail;
  if (quorum == Quorum::kAll && !is_poll) return await_first_come(requests, quorum, mode);

  const ChoiceKind kind = quorum == Quorum::kAll   ? ChoiceKind::kTest
                          : quorum == Quorum::kAny ? ChoiceKind::kAny
                                                   : ChoiceKind::kSome;
  const ChoicePoint point =
      scheduler().next_point(kind, signature_of(requests, is_poll ? mode : CompletionMode::kWait));
  const Decision decision = scheduler().decide(point, is_poll);
  Indices indices = decision.is_forced() ? await_chosen(requests, quorum, decision, kind) : Indices();
  if (indices.empty() && !decision.must_fail) indices = await_first_come(requests, quorum, mode);

  if (is_tracing() && (!indices.empty() || !scheduler().has_failed_before(point))) trace_candidates(requests);
  const bool has_only_two_outcomes = quorum == Quorum::kAll && !indices.empty();
  scheduler().note(point, has_only_two_outcomes ? std::span(&protocol::kSucceeded, 1) : std::span<const int>(indices),
                   current_call().site);
  return indices;
}

}  // namespace strictmpi
