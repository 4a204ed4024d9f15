#include "monitor/buffering/buffering_detector.h"

#include "generated/roles.h"
#include "monitor/hangs/deadlocks.h"
#include "runtime/config/timeouts.h"

namespace strictmpi::monitor {
namespace {

bool stops_at_findings(const Options& options) {
  return options.halt_on_error || options.debug_on_error;
}

bool may_be_disproved(const Stall& stall) {
  return std::ranges::any_of(stall.ranks, [](const auto& entry) { return entry.second.point.may_have_choices; });
}

}  // namespace

void BufferingDetector::handle(int rank, const protocol::BlockingLog& log) {
  for (const auto& [site, location] : log.sites) sites_[{rank, site}] = location;
  for (const protocol::FreeChoice& choice : log.choices) {
    std::erase_if(deferred_, [&](const Stall& stall) {
      const bool is_disproved = stall.is_open_to(rank, choice);
      if (is_disproved) note_unproved(stall);
      return is_disproved;
    });
  }
  replay_.add(rank, log);
  next_replay_ = std::min(next_replay_, Clock::now() + timeout::kAnalysisInterval);
  if (!log.is_urgent) return;
  replay();
  monitor_.answer_after_findings(rank, rank_access_);
}

Clock::time_point BufferingDetector::run_due_work() {
  if (Clock::now() >= next_replay_) replay();
  return next_replay_;
}

void BufferingDetector::replay() {
  next_replay_ = kNever;
  for (Stall& stall : replay_.run()) {
    if (stall.is_proof && may_be_disproved(stall) && !has_finished_) {
      deferred_.push_back(std::move(stall));
    } else {
      judge(stall);
    }
  }
  if (!replay_.is_backlogged()) return;
  monitor_.note_unchecked(Unchecked::kBufferingBacklog, {});
  replay_.buffer_unmatched_sends();
}

// A rank that was cut short may not yet have come upon the choice that it had.
void BufferingDetector::judge(const Stall& stall) {
  auto has_unknown_choices = [this](const auto& entry) {
    return entry.second.point.may_have_choices && rank_access_.slot(entry.first).phase != Phase::kFinalized;
  };
  if (!stall.is_proof || std::ranges::any_of(stall.ranks, has_unknown_choices)) return note_unproved(stall);
  report(stall);
}

void BufferingDetector::note_unproved(const Stall& stall) {
  RankSet ranks;
  for (const auto& [rank, blocked] : stall.ranks) ranks.add(rank);
  monitor_.note_unchecked(Unchecked::kBufferingWithChoices, ranks);
}

protocol::WaitState BufferingDetector::wait_state_of(int rank, const protocol::BlockingPoint& point) const {
  auto locate_site = [&](StackId site, const char* role) {
    Location location = sites_.at({rank, site});
    location.role = role;
    return location;
  };
  protocol::WaitState wait_state;
  wait_state.is_blocked = true;
  protocol::Wait& wait = wait_state.waits.emplace_back();
  wait.call = locate_site(point.site, role::kDefault);
  wait.alternatives.resize(1);
  for (const protocol::Dependency& each : point.dependencies) {
    const Location started = each.site != point.site ? locate_site(each.site, role::kStarted) : Location();
    wait.alternatives.front().push_back({each.kind, each.ranks, each.ranks, each.context, each.tag, started});
    if (each.kind != EdgeKind::kReceiveOrBuffer) continue;
    wait_state.messages.push_back(
        {each.ranks.lowest(), each.context, static_cast<int>(each.tag), locate_site(each.site, role::kSent)});
  }
  return wait_state;
}

void BufferingDetector::report(const Stall& stall) {
  WaitStates wait_states;
  for (const auto& [rank, blocked] : stall.ranks) wait_states[rank] = wait_state_of(rank, blocked.point);
  for (const auto& [rank, blocked] : stall.ranks) {
    for (const protocol::Dependency& each : blocked.point.dependencies) {
      if (each.kind != EdgeKind::kCollective) continue;
      for (const int absent : each.ranks.list())
        wait_states.at(absent).collectives.emplace_back(each.context, each.tag);
    }
  }
  report_or_stop(describe_buffering_cycle(std::make_shared<const WaitStates>(std::move(wait_states))));
}

// Whether the job has to stop depends on suppressions, so the finding is symbolized first.
void BufferingDetector::report_or_stop(const FindingMaker& make) {
  if (has_finished_ || !stops_at_findings(monitor_.options())) return monitor_.add(make);
  background_symbolizer().submit(make, [this, make](const Finding& finding) {
    const protocol::Disposition disposition = monitor_.disposition_of(finding);
    const bool halts = monitor_.options().halt_on_error && disposition.is_error && !disposition.is_suppressed;
    if (!has_finished_ && (disposition.must_hold || halts)) return stop_job_(make);
    monitor_.record(finding);
  });
}

void BufferingDetector::finish(const RankSet& settled_ranks) {
  has_finished_ = true;
  for (const Stall& stall : std::exchange(deferred_, {})) judge(stall);
  replay_.block_unmatched_sends(settled_ranks);
  replay();
  replay_.buffer_unmatched_sends();
  replay();
}

}  // namespace strictmpi::monitor
