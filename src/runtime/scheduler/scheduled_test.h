// Runs a test that has only two answers under the scheduler.
#pragma once

#include "runtime/progress/engine.h"
#include "runtime/scheduler/scheduler.h"

namespace strictmpi {

// Works like Engine::poll(). `trace_enablers()` traces the candidates that the test waits for.
bool poll_as_scheduled(std::uint32_t signature, auto is_done, auto edges, auto trace_enablers) {
  auto succeeds = [&] {
    const bool has_succeeded = engine().poll(is_done, edges);
    if (has_succeeded) engine().note_successful_poll();
    return has_succeeded;
  };
  if (!is_scheduling()) return succeeds();
  const ChoicePoint point = scheduler().next_point(ChoiceKind::kTest, signature);
  const Decision decision = scheduler().decide(point, true);
  if (decision.is_forced()) engine().wait_until([&] { return is_done() || !scheduler().is_following(); }, edges);
  const bool has_succeeded = !decision.must_fail && succeeds();

  if (is_tracing() && (has_succeeded || !scheduler().has_failed_before(point))) {
    trace_enablers();
    trace_order(EventType::kDecision, 0);
  }
  scheduler().note(point, {&protocol::kSucceeded, has_succeeded ? 1U : 0U}, current_call().site);
  return has_succeeded;
}

}  // namespace strictmpi
