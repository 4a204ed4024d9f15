#include "runtime/requests/completion.h"

#include <absl/cleanup/cleanup.h>
#include <algorithm>

#include "runtime/objects/observer.h"
#include "runtime/progress/engine.h"
#include "runtime/requests/awaiting.h"
#include "runtime/scheduler/scheduler.h"

namespace strictmpi {
namespace {

constexpr std::size_t kFewRequests = 8;

bool is_running_without_send(const Ref<Request>& request) {
  return is_running(request) && !request->has_standard_send();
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

}  // namespace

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

STRICTMPI_HOT Completions complete_requests(std::span<const Ref<Request>> requests, Quorum quorum,
                                            CompletionMode mode) {
  auto await_requests = [&] {
    return is_scheduling() ? await_as_scheduled(requests, quorum, mode) : await_first_come(requests, quorum, mode);
  };
  const bool has_active = std::ranges::any_of(requests, is_active);
  Completions completions{!has_active, has_active, has_active ? await_requests() : Indices()};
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
