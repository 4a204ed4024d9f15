#include "monitor/referee.h"

#include <absl/strings/str_cat.h>

#include "generated/catalogue.h"
#include "monitor/endings.h"
#include "reports/output.h"
#include "runtime/job/exit_status.h"

namespace strictmpi::monitor {
namespace {

using reports::say;

constexpr std::chrono::milliseconds kLooksForMissingEvery{50};

}  // namespace

void Referee::take(int rank, const Notice& notice) {
  if (const auto* end = std::get_if<notice::EndJob>(&notice)) return end_job(end->status);
  watch_.handle(rank, notice);
  monitor_.handle(rank, roster_, notice);
}

void Referee::note_exit(int rank) {
  roster_.slot(rank).has_exited = true;
  watch_.note_exit(rank);
  monitor_.note_exit(rank);
}

void Referee::judge_exit(int rank, int status, int signal) {
  RankSlot& slot = roster_.slot(rank);
  // The remains tell of a crash even if a script stands between us and the rank. Other signals may be our own.
  if (slot.remains.signal != 0 || is_ending_) signal = slot.remains.signal;
  if (signal != 0) {
    report_signal(monitor_, rank, signal, slot.remains);
    return end_job(kSignalStatusBase + signal);
  }
  if (is_ending_) return;

  const Phase phase = slot.phase;
  if (phase == Phase::kRunning) {
    // The user has quit gdb.
    if (rank == monitor_.options().gdb_rank) return end_job(kFindingStatus);
    report_silent_exit(monitor_, rank, status);
    return end_job(status != 0 ? status : kFindingStatus);
  }
  if (status_ == 0) status_ = status;
  // After MPI_Finalize nobody waits for this rank, so the others can finish.
  if (slot.uses_world) return;
  if (status != 0 && phase == Phase::kStarting) end_job(status);
  if (slot.parents.bytes == 0) {
    left_before_init_ = rank;
    return;
  }
  say(absl::StrCat("rank ", rank, ", which was spawned, exited without calling MPI_Init"));
  end_job(kFindingStatus);
}

void Referee::stop_for_other_mpi(int rank, const std::string& how) {
  if (!is_ending_) say(phrase::other_mpi(rank, how));
  end_job(kFindingStatus);
}

void Referee::end_job(int status) {
  if (status_ == 0) status_ = status;
  is_ending_ = true;
  watch_.stop();
  monitor_.note_ended();
}

// That is no fault in a job that does not call it. In one that does, the others would wait for it for ever.
void Referee::end_job_if_a_rank_is_missing() {
  if (!left_before_init_ || is_ending_) return;
  for (int rank = 0; rank < roster_.memory().world_of(0).end; ++rank) {
    if (!roster_.slot(rank).uses_world) continue;
    say(absl::StrCat("rank ", *left_before_init_, " exited without calling MPI_Init, which rank ", rank,
                     " has called"));
    return end_job(kFindingStatus);
  }
}

Clock::time_point Referee::attend() {
  Clock::time_point due = watch_.attend();
  if (watch_.has_ended_job()) end_job(kFindingStatus);
  end_job_if_a_rank_is_missing();
  if (left_before_init_) due = std::min(due, Clock::now() + kLooksForMissingEvery);
  return std::min(due, monitor_.attend());
}

bool Referee::has_initialized() const {
  for (int rank = 0; rank < roster_.size(); ++rank) {
    if (roster_.slot(rank).phase != Phase::kStarting) return true;
  }
  return false;
}

void Referee::finish() {
  watch_.finish();
  if (has_initialized()) monitor_.note_initialized();
}

}  // namespace strictmpi::monitor
