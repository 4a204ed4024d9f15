#include "monitor/hangs/snapshot.h"

#include "runtime/config/timeouts.h"

namespace strictmpi::monitor {

void Snapshot::record(int rank, protocol::WaitState wait_state) {
  if (has_exited(rank)) return;
  const auto asked = asked_at_version_.find(rank);
  if (asked != asked_at_version_.end() && wait_state.snapshot == number_) {
    protocol::WaitState& answer = answers_[rank] = wait_state;
    answer.is_blocked &= asked->second == wait_state.version;
    asked_at_version_.erase(asked);
    last_answer_at_ = Clock::now();
  } else if (wait_state.snapshot > last_late_) {
    last_late_ = number_;
    time_to_answer_ = std::min(2 * time_to_answer_, timeout::kLongestSnapshotAnswer);
  }
  if (wait_state.is_polling && wait_state.snapshot == 0) new_polling_reports_.insert(rank);
  latest_[rank] = std::move(wait_state);
}

void Snapshot::note_exit(int rank) {
  exited_.add(rank);
  asked_at_version_.erase(rank);
  answers_.erase(rank);
  forget(rank);
}

void Snapshot::begin() {
  ++number_;
  is_running_ = true;
  for (int rank = 0; rank < rank_access_.size(); ++rank) {
    RankSlot& slot = rank_access_.slot(rank);
    if (slot.phase != Phase::kRunning || has_exited(rank)) continue;
    const auto known = latest_.find(rank);
    const bool was_blocked = known != latest_.end() && known->second.is_blocked;
    asked_at_version_[rank] = was_blocked ? std::optional(known->second.version) : std::nullopt;
    slot.commands.snapshot = number_;
    rank_access_.deliver_commands(rank);
  }
  last_answer_at_ = Clock::now();
}

Clock::time_point Snapshot::due() const {
  return asked_at_version_.empty() ? last_answer_at_ : last_answer_at_ + time_to_answer_;
}

WaitStates Snapshot::end() {
  is_running_ = false;
  for (const auto& [rank, version] : std::exchange(asked_at_version_, {})) forget(rank);
  return std::exchange(answers_, {});
}

}  // namespace strictmpi::monitor
