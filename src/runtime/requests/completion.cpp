#include "runtime/requests/completion.h"

#include <absl/cleanup/cleanup.h>
#include <algorithm>

#include "runtime/base/hash.h"
#include "runtime/objects/observer.h"
#include "runtime/progress/engine.h"
#include "runtime/scheduler/scheduler.h"

namespace strictmpi {
namespace {

constexpr std::size_t kFewRequests = 8;

bool is_active(const Ref<Request>& request) {
  return request && request->is_active();
}
bool is_complete(const Ref<Request>& request) {
  return request && request->is_complete();
}
bool is_running(const Ref<Request>& request) {
  return request && request->is_running();
}

bool is_running_without_send(const Ref<Request>& request) {
  return is_running(request) && !request->has_standard_send();
}

void await_sends(std::span<const Ref<Request>> requests) {
  for (const Ref<Request>& request : requests) {
    if (is_running(request)) request->await();
  }
}

[[gnu::noinline]] Alternatives edges_of_requests(std::span<const Ref<Request>> requests, Quorum quorum) {
  Alternatives alternatives(quorum == Quorum::kAll ? 1 : 0);
  for (const Ref<Request>& request : requests) {
    if (!is_active(request)) continue;
    if (quorum != Quorum::kAll) alternatives.emplace_back();
    add_edges(*request, alternatives.back());
  }
  return alternatives;
}

void mark_awaited(std::span<const Ref<Request>> requests, const Call* call) {
  for (const Ref<Request>& request : requests) {
    if (request) request->awaited_in = call;
  }
}

bool reach_quorum(std::span<const Ref<Request>> requests, Quorum quorum, CompletionMode mode) {
  auto first_running = requests.begin();
  auto is_reached = [&] {
    if (quorum != Quorum::kAll) return std::ranges::any_of(requests, is_complete);
    first_running = std::find_if(first_running, requests.end(), is_running);
    return first_running == requests.end();
  };
  // The "some" forms promise fairness, so they receive what has arrived even if they could return at once.
  if (quorum == Quorum::kSome) engine().progress();
  if (is_reached()) return true;

  auto edges = [&] { return edges_of_requests(requests, quorum); };

  // Buffering a send helps only once the call has nothing else to wait for.
  auto first_other = requests.begin();
  auto has_only_sends_left = [&] {
    first_other = std::find_if(first_other, requests.end(), is_running_without_send);
    return quorum != Quorum::kAll || first_other == requests.end();
  };
  if (mode != CompletionMode::kWait) {
    if (!engine().poll(has_only_sends_left, edges)) return false;
    if (observer().may_buffer_tested_sends()) await_sends(requests);
    return engine().poll(is_reached, edges);
  }

  mark_awaited(requests, &current_call());
  const absl::Cleanup unmark = [&] { mark_awaited(requests, nullptr); };
  // After many sends, most replies have arrived, which saves holding those sends.
  if (requests.size() > kFewRequests) engine().exchange_packets(nullptr);
  engine().wait_until(has_only_sends_left, edges);
  await_sends(requests);
  return engine().wait_until(is_reached, edges);
}

bool denies_test(const Ref<Request>& request) {
  return is_complete(request) && !request->is_known_complete && request->denies_test();
}

// A wait is a certain blocking point unless it could have returned for another request, or by a cancellation.
STRICTMPI_RARE void log_completion(std::span<const Ref<Request>> requests, const Dependencies& dependencies,
                                   bool has_waited_for_all) {
  auto is_cancelled = [](const Ref<Request>& request) { return request && request->is_marked_for_cancellation; };
  const bool is_certain = has_waited_for_all && std::ranges::none_of(requests, is_cancelled);
  log_blocking_point(dependencies, is_certain ? Blocking::kCertain : Blocking::kOptional);
}

void hand_to_program(Request& request, CompletionMode mode) {
  request.reveal_completion();
  const Outcome& outcome = mode == CompletionMode::kPeek ? request.inspect() : request.collect();
  request.is_known_complete = mode == CompletionMode::kPeek;
  if (outcome.error) outcome.error->blame_operation(request.made());
  if (!frees_handle(request, mode)) return;
  request.release();
  request.withdraw_serial();
}

bool needs_all(std::span<const Ref<Request>> requests, Quorum quorum) {
  if (quorum == Quorum::kAll) return true;
  const auto first = std::ranges::find_if(requests, is_active);
  return first != requests.end() && std::none_of(first + 1, requests.end(), is_active);
}

// The number of the last test that has failed, and its first active request.
constinit std::pair<std::uint64_t, const Request*> last_failed_test;

const Request* first_active(std::span<const Ref<Request>> requests) {
  const auto found = std::ranges::find_if(requests, is_active);
  return found == requests.end() ? nullptr : found->get();
}

// A test that the program would repeat for ever is a wait, which matters where that depends on buffering.
Observer::Loop examine_loop(std::span<const Ref<Request>> requests, Quorum quorum) {
  auto depends_on_buffering = [](const Ref<Request>& request) {
    return is_complete(request) && request->depends_on_buffering();
  };
  const bool is_retest = last_failed_test == std::pair(call_history.calls() - 1, first_active(requests));
  const bool matters = is_retest && std::ranges::any_of(requests, depends_on_buffering) && needs_all(requests, quorum);
  return matters ? observer().examine_loop_of_test() : Observer::Loop::kUnproved;
}

// Returns the indices of the requests that the call completes, or none if it is a test that fails.
Indices await_first_come(std::span<const Ref<Request>> requests, Quorum quorum, CompletionMode mode) {
  Indices indices;
  if (!reach_quorum(requests, quorum, mode)) return indices;
  const bool is_test = mode != CompletionMode::kWait;
  if (is_test && quorum == Quorum::kAll && std::ranges::count_if(requests, denies_test) > 0) return indices;
  indices.resize(quorum == Quorum::kAny ? 1 : requests.size());
  int* next = indices.data();
  const bool may_deny = is_test && quorum != Quorum::kAll;
  for (int index = 0; index < std::ssize(requests); ++index) {
    if (!is_complete(requests[index]) || (may_deny && denies_test(requests[index]))) continue;
    *next++ = index;
    if (quorum == Quorum::kAny) break;
  }
  indices.resize(next - indices.data());
  return indices;
}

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

Indices await_requests(std::span<const Ref<Request>> requests, Quorum quorum, CompletionMode mode) {
  return is_scheduling() ? await_as_scheduled(requests, quorum, mode) : await_first_come(requests, quorum, mode);
}

}  // namespace

STRICTMPI_HOT Completions complete_requests(std::span<const Ref<Request>> requests, Quorum quorum,
                                            CompletionMode mode) {
  const bool has_active = std::ranges::any_of(requests, is_active);
  Completions completions{!has_active, has_active, has_active ? await_requests(requests, quorum, mode) : Indices()};
  if (!has_active) return completions;
  Indices& indices = completions.indices;
  const bool is_test = mode != CompletionMode::kWait;
  const Observer::Loop loop = is_test && !indices.empty() ? examine_loop(requests, quorum) : Observer::Loop::kUnproved;
  completions.is_reached = !indices.empty() && loop != Observer::Loop::kBeingSimulated;
  if (!completions.is_reached) {
    indices.clear();
    last_failed_test.second = first_active(requests);
    last_failed_test.first = call_history.calls();
    return completions;
  }
  if (is_test) engine().note_successful_poll();

  Dependencies dependencies;
  const bool has_waited_for_all = (!is_test || loop == Observer::Loop::kEndless) && needs_all(requests, quorum);
  for (const int index : indices) {
    Request& request = *requests[index];
    request.take_dependencies(dependencies);
    // The callback of a generalized request can complete another one in the array.
    if (request.is_complete()) hand_to_program(request, mode);
    completions.has_error |= request.outcome().error != nullptr;
  }
  if (!dependencies.empty()) log_completion(requests, dependencies, has_waited_for_all);
  return completions;
}

}  // namespace strictmpi
