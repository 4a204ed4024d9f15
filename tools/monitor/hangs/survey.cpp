#include "monitor/hangs/survey.h"

namespace strictmpi::monitor {
namespace {

constexpr Clock::duration kLongestTimeToAnswer = std::chrono::seconds(20);

}  // namespace

void Survey::take(int rank, notice::Standing standing) {
  const auto asked = asked_at_moment_.find(rank);
  if (asked != asked_at_moment_.end() && standing.survey == number_) {
    notice::Standing& answer = answers_[rank] = standing;
    answer.is_blocked &= asked->second == standing.moment;
    asked_at_moment_.erase(asked);
    last_heard_ = Clock::now();
  } else if (standing.survey > last_late_) {
    last_late_ = number_;
    time_to_answer_ = std::min(2 * time_to_answer_, kLongestTimeToAnswer);
  }
  latest_[rank] = std::move(standing);
}

void Survey::note_exit(int rank) {
  exited_.add(rank);
  asked_at_moment_.erase(rank);
  forget(rank);
}

void Survey::begin() {
  ++number_;
  is_running_ = true;
  for (int rank = 0; rank < roster_.size(); ++rank) {
    RankSlot& slot = roster_.slot(rank);
    if (slot.phase != Phase::kRunning || has_exited(rank)) continue;
    const auto known = latest_.find(rank);
    const bool was_blocked = known != latest_.end() && known->second.is_blocked;
    asked_at_moment_[rank] = was_blocked ? std::optional(known->second.moment) : std::nullopt;
    slot.orders.survey = number_;
    roster_.deliver_orders(rank);
  }
  last_heard_ = Clock::now();
}

Clock::time_point Survey::due() const {
  return asked_at_moment_.empty() ? last_heard_ : last_heard_ + time_to_answer_;
}

Standings Survey::end() {
  is_running_ = false;
  for (const auto& [rank, moment] : std::exchange(asked_at_moment_, {})) forget(rank);
  return std::exchange(answers_, {});
}

}  // namespace strictmpi::monitor
