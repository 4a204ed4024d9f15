#include "checks/hangs/wait_reporter.h"

#include "checks/hangs/polling_loops.h"
#include "checks/hangs/wait_state.h"
#include "checks/reports/reporter.h"
#include "generated/catalogue.h"
#include "runtime/config/timeouts.h"
#include "runtime/lifecycle/exit.h"
#include "runtime/objects/handle_table.h"
#include "runtime/progress/engine.h"
#include "runtime/scheduler/scheduler.h"
#include "runtime/state/job.h"
#include "runtime/state/monitor_link.h"

namespace strictmpi::checks {
namespace {

// The version changes whenever the rank's wait state may have changed.
using Version = std::pair<std::uint64_t, std::uint64_t>;

struct WaitReporter {
  std::optional<Version> reported;
  Clock::time_point next_check;

  protocol::Wait last_poll;
  Clock::time_point poll_described_at;
  Clock::time_point polled_at;

  // The rank has been polling in vain since this time, with no change in this activity.
  Clock::time_point polling_since;
  Activity activity;
  bool has_reported_polling = false;

  std::uint32_t snapshot = 0;
  std::uint32_t loop_proof = 0;
};

Version current_version() {
  return {current_wait_version(), engine().changes()};
}

Clock::duration timeout_for_requests() {
  return timeout::kBlockedPerRequest * std::ssize(handle_table(Kind::kRequest));
}

void send_wait_state(const protocol::WaitState& wait_state) {
  flush_records();
  notify_monitor(wait_state);
  singleton<WaitReporter>().reported = wait_state.is_blocked ? std::optional(current_version()) : std::nullopt;
}

void answer_snapshot(const WaitReporter& reporter) {
  protocol::WaitState wait_state = describe_wait_state(Detail::kWithCalls);
  wait_state.snapshot = reporter.snapshot;
  const bool is_polling = wait_state.waits.empty() && Clock::now() - reporter.polled_at < timeout::kPollRemembered;
  if (is_polling) wait_state.waits.push_back(reporter.last_poll);
  if (const PythonStack* python = wait_state.waits.empty() ? read_main_python_stack() : nullptr)
    std::ranges::transform(*python, std::back_inserter(wait_state.python_stack), CodeAddress::of);
  wait_state.is_polling = is_polling && reporter.has_reported_polling && reporter.activity == current_activity();
  send_wait_state(wait_state);
}

bool take_command(const std::atomic<std::uint32_t>& given, std::uint32_t& handled) {
  const std::uint32_t command = given;
  return std::exchange(handled, command) != command;
}

void report_if_polling_in_vain(WaitReporter& reporter, Clock::time_point now) {
  if (std::exchange(reporter.activity, current_activity()) != reporter.activity) {
    reporter.polling_since = now;
    reporter.has_reported_polling = false;
  }
  const bool is_due =
      now - reporter.polling_since >= timeout::kPolling && reporter.poll_described_at > reporter.polling_since;
  if (!is_due || std::exchange(reporter.has_reported_polling, true)) return;
  protocol::WaitState wait_state = describe_wait_state(Detail::kBare);
  wait_state.is_polling = true;
  wait_state.waits = {reporter.last_poll};
  send_wait_state(wait_state);
}

void release_from_plan(WaitReporter& reporter, Freedom freedom) {
  if (freedom == Freedom::kNone || !is_scheduling()) return;
  const bool allows_buffering = freedom == Freedom::kFromAll && !scheduler().policies.buffers_sends;
  if (!scheduler().is_following() && !allows_buffering) return;
  scheduler().policies.buffers_sends |= allows_buffering;
  scheduler().stop_following();
  engine().wake_waiters();
  forget_loop_proof();
  reporter.reported.reset();
  reporter.has_reported_polling = false;
}

}  // namespace

Clock::time_point report_if_blocked(const Wait& wait) {
  auto& reporter = singleton<WaitReporter>();
  const Clock::duration blocked_timeout =
      std::max({timeout::kBlocked, timeout::kBlockedPerRank * job_memory().size(), timeout_for_requests()});
  const Clock::time_point now = Clock::now();
  const Clock::time_point due = std::max(wait.since + blocked_timeout, reporter.next_check);
  if (now < due) return due;
  if (reporter.reported == current_version()) return kNever;

  const protocol::WaitState wait_state = describe_wait_state(Detail::kBare);
  if (wait_state.is_blocked) send_wait_state(wait_state);
  reporter.next_check =
      now + std::max(blocked_timeout, std::min((now - wait.since) / 4, timeout::kLongestWaitStateInterval));
  return reporter.next_check;
}

void note_poll(const Wait& poll, Clock::time_point now) {
  auto& reporter = singleton<WaitReporter>();
  reporter.polled_at = now;
  if (take_command(own_slot().commands.loop_proof, reporter.loop_proof)) {
    // A copy of the process, which cannot reach the job's memory, also returns from here.
    return begin_loop_proof();
  }
  if (continue_loop_proof(poll)) send_wait_state(describe_wait_state(Detail::kBare));
  if (endless_loop() == nullptr) report_if_polling_in_vain(reporter, now);
  if (now - reporter.poll_described_at < std::max(timeout::kPollDescriptionInterval, timeout_for_requests())) return;
  reporter.poll_described_at = now;
  reporter.last_poll = describe_wait(poll, Detail::kWithCalls);
  reporter.last_poll.call.role = role::kPolled;
}

void handle_monitor_commands() {
  if (!job().is_active()) return;
  auto& reporter = singleton<WaitReporter>();
  const MonitorCommands& commands = own_slot().commands;
  if (commands.must_end) end_job_for_finding();
  release_from_plan(reporter, commands.freedom);
  if (take_command(commands.snapshot, reporter.snapshot)) answer_snapshot(reporter);
}

}  // namespace strictmpi::checks
