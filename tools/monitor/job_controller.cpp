#include "monitor/job_controller.h"

#include <absl/strings/str_cat.h>

#include "generated/catalogue.h"
#include "monitor/exit_findings.h"
#include "reports/output.h"
#include "runtime/base/invariant.h"
#include "runtime/config/exit_status.h"
#include "runtime/config/timeouts.h"

namespace strictmpi::monitor {
namespace {

using reports::print_diagnostic;

// After these findings, a message that was never received is no sign of dependence on buffering.
constexpr const char* kExplainingUnmatchedSends[] = {"message.lost", "deadlock.cycle", "deadlock.finalized",
                                                     "deadlock.synchronizing"};

}  // namespace

JobController::JobController(Monitor& monitor, RankAccess& rank_access)
    : monitor_(monitor),
      rank_access_(rank_access),
      hang_detector_(monitor, rank_access),
      buffering_detector_(monitor, rank_access, std::bind_front(&HangDetector::end_job_or_hold, &hang_detector_)) {}

void JobController::handle(int rank, const MonitorMessage& message) {
  if (const auto* end = std::get_if<protocol::EndJob>(&message)) {
    have_asked_to_end_.add(rank);
    if (end->status == kInternalErrorStatus || end->status == kCannotRunStatus) return end_job(end->status);
    return fail_rank(rank, end->status);
  }
  if (const auto* wait_state = std::get_if<protocol::WaitState>(&message)) hang_detector_.handle(rank, *wait_state);
  if (const auto* log = std::get_if<protocol::BlockingLog>(&message)) buffering_detector_.handle(rank, *log);
  if (const auto* log = std::get_if<protocol::FileLog>(&message)) consistency_checker_.handle(rank, *log);
  if (const auto* init = std::get_if<protocol::PartitionedInit>(&message)) unmatched_partitions_.add(rank, *init);
  monitor_.handle(rank, rank_access_, message);
}

// Of several failed ranks, the lowest one that has a status of its own gives the job's, whichever has failed first.
void JobController::fail_rank(int rank, int status) {
  if (is_ending_ || hang_detector_.has_ended_job()) return end_job(status);
  const std::pair precedence(status == kFindingStatus, rank);
  const bool replaces_status = status_precedence_ ? precedence < *status_precedence_ : status_ == 0;
  if (replaces_status) {
    status_ = status;
    status_precedence_ = precedence;
  }
  if (monitor_.options().halt_on_error || monitor_.options().gdb_rank) return end_job(status);
  monitor_.note_ended();
  hang_detector_.note_exit(rank);
  hang_detector_.end_job_after_grace();
}

void JobController::note_exit(int rank) {
  rank_access_.slot(rank).has_exited = true;
  hang_detector_.note_exit(rank);
  monitor_.note_exit(rank);
}

void JobController::handle_exit(int rank, int status, int signal) {
  RankSlot& slot = rank_access_.slot(rank);
  if (slot.has_unsent_records && !have_asked_to_end_.contains(rank))
    monitor_.note_unchecked(Unchecked::kKilledRanks, {rank});
  // The rank has already printed why it failed.
  if (slot.has_lost_monitor) return end_job(kFindingStatus);
  // The crash record shows a crash even if a wrapper script stands between us and the rank. In a job that is ending,
  // any other signal may be one that we sent.
  if (slot.crash_record.signal != 0 || is_ending_) signal = slot.crash_record.signal;
  if (signal != 0) {
    report_signal(monitor_, rank, signal, slot.crash_record);
    return fail_rank(rank, kSignalStatusBase + signal);
  }
  if (is_ending_ || have_asked_to_end_.contains(rank)) return;

  const Phase phase = slot.phase;
  if (phase == Phase::kRunning) {
    // The user has quit gdb.
    if (rank == monitor_.options().gdb_rank) return end_job(kFindingStatus);
    report_silent_exit(monitor_, rank, status);
    return fail_rank(rank, status != 0 ? status : kFindingStatus);
  }
  if (status_ == 0) status_ = status;
  // After MPI_Finalize nobody waits for this rank, so the others can finish.
  if (slot.uses_world) return;
  if (status != 0 && phase == Phase::kStarting) end_job(status);
  if (slot.parents.bytes == 0) {
    exited_before_init_ = rank;
    return;
  }
  report_exit_without_init(monitor_, rank, spawning_calls_.at(rank_access_.memory().world_of(rank).begin));
  end_job(kFindingStatus);
}

void JobController::stop_for_other_mpi(int rank, const std::string& how) {
  if (!is_ending_) print_diagnostic(phrase::other_mpi(rank, how));
  end_job(kFindingStatus);
}

void JobController::end_job(int status) {
  if (status_ == 0) status_ = status;
  is_ending_ = true;
  hang_detector_.stop();
  monitor_.note_ended();
}

// Exiting without MPI_Init is no fault if no rank calls MPI_Init. If another rank does, it would wait for ever.
void JobController::end_job_if_a_rank_is_missing() {
  if (!exited_before_init_ || is_ending_) return;
  for (int rank = 0; rank < rank_access_.memory().world_of(0).end; ++rank) {
    if (!rank_access_.slot(rank).uses_world) continue;
    report_exit_without_init(monitor_, *exited_before_init_, std::nullopt);
    return end_job(kFindingStatus);
  }
}

Clock::time_point JobController::run_due_work() {
  Clock::time_point due = std::min(hang_detector_.run_due_work(), buffering_detector_.run_due_work());
  if (hang_detector_.has_ended_job()) end_job(kFindingStatus);
  end_job_if_a_rank_is_missing();
  if (exited_before_init_) due = std::min(due, Clock::now() + timeout::kMissingRankInterval);
  return std::min(due, monitor_.run_due_work());
}

bool JobController::has_initialized() const {
  for (int rank = 0; rank < rank_access_.size(); ++rank) {
    if (rank_access_.slot(rank).phase != Phase::kStarting) return true;
  }
  return false;
}

void JobController::finish() {
  background_symbolizer().finish_pending_work();
  auto has_found = [this](const char* id) { return monitor_.has_found(id); };
  const bool are_sends_final =
      hang_detector_.has_settled() && std::ranges::none_of(kExplainingUnmatchedSends, has_found);
  // A partitioned request that was started has a finding of its own.
  if (!has_found("message.lost") && !has_found("request.never-completed"))
    unmatched_partitions_.report(monitor_, rank_access_);
  consistency_checker_.finish();
  buffering_detector_.finish(are_sends_final ? have_asked_to_end_ : RankSet());
  background_symbolizer().finish_pending_work();
  if (has_initialized()) monitor_.note_initialized();
}

}  // namespace strictmpi::monitor
