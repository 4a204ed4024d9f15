#include "monitor/buffering/replay.h"

#include <algorithm>

namespace strictmpi::monitor {
namespace {

const protocol::Release* first_unpassed(const protocol::Releases& releases, const std::vector<Count>& passed) {
  const auto found = std::ranges::find_if(releases, [&](protocol::Release release) {
    return release.rank >= std::ssize(passed) || release.number > passed[release.rank];
  });
  return found != releases.end() ? &*found : nullptr;
}

void treat_as_buffered(protocol::Dependency& send) {
  send.after.clear();
  send.unmatched_id = 0;
}

}  // namespace

bool Stall::is_open_to(int rank, const protocol::FreeChoice& choice) const {
  const auto blocked = ranks.find(rank);
  return blocked != ranks.end() && choice.position <= blocked->second.position &&
         first_unpassed(choice.until, passed_releases) != nullptr;
}

Replay::RankLog& Replay::log_of(int rank) {
  if (rank >= std::ssize(logs_)) {
    logs_.resize(rank + 1);
    passed_releases_.resize(rank + 1);
  }
  return logs_[rank];
}

void Replay::add(int rank, const protocol::BlockingLog& log) {
  RankLog& own = log_of(rank);
  for (const protocol::BlockingPoint& point : log.points) {
    for (protocol::Dependency& dependency : own.points.emplace_back(point).dependencies) {
      if (dependency.unmatched_id != 0) own.unmatched[dependency.unmatched_id] = &dependency;
    }
  }
  for (const protocol::LateMatch& match : log.matches) {
    const auto send = own.unmatched.extract(match.id);
    if (!send) continue;
    send.mapped()->after = match.after;
    send.mapped()->unmatched_id = 0;
  }
  own.collectives.insert(own.collectives.end(), log.collectives.begin(), log.collectives.end());
  own.choices.insert(own.choices.end(), log.choices.begin(), log.choices.end());
  points_ += std::ssize(log.points);
  runnable_.push_back(rank);
}

bool Replay::is_met(const RankLog& log, const protocol::Dependency& dependency) const {
  if (dependency.is_released && log.buffered_sites.contains(dependency.site)) return true;
  return dependency.unmatched_id == 0 && first_unpassed(dependency.after, passed_releases_) == nullptr;
}

void Replay::wait_for_release(int rank, const protocol::Dependency& dependency) {
  const protocol::Release* awaited = first_unpassed(dependency.after, passed_releases_);
  if (awaited != nullptr && !std::exchange(logs_[rank].is_waiting, true)) log_of(awaited->rank).waiters.push_back(rank);
}

void Replay::pass_point(int rank) {
  RankLog& log = logs_[rank];
  const protocol::BlockingPoint& point = log.points.front();
  for (const protocol::Dependency& dependency : point.dependencies) log.unmatched.erase(dependency.unmatched_id);
  if (point.release != 0) {
    passed_releases_[rank] = point.release;
    for (const int waiter : std::exchange(log.waiters, {})) {
      logs_[waiter].is_waiting = false;
      runnable_.push_back(waiter);
    }
  }
  log.points.pop_front();
  ++log.position;
  --points_;
}

void Replay::advance(int rank) {
  RankLog& log = logs_[rank];
  while (!log.points.empty()) {
    const std::vector<protocol::Dependency>& dependencies = log.points.front().dependencies;
    const auto unmet = std::ranges::find_if(dependencies, [&](const auto& each) { return !is_met(log, each); });
    if (unmet != dependencies.end()) return wait_for_release(rank, *unmet);
    pass_point(rank);
  }
}

void Replay::advance_all() {
  while (!runnable_.empty()) {
    for (const int rank : std::exchange(runnable_, {})) advance(rank);
  }
  auto is_passed = [this](const protocol::Releases& all) { return first_unpassed(all, passed_releases_) == nullptr; };
  for (RankLog& log : logs_) {
    while (!log.collectives.empty() && is_passed(log.collectives.front().after)) log.collectives.pop_front();
    while (!log.choices.empty() && is_passed(log.choices.front().until)) log.choices.pop_front();
  }
}

std::optional<RankSet> Replay::blockers_of(const protocol::Dependency& dependency) const {
  if (dependency.kind != EdgeKind::kCollective) return dependency.ranks;

  // A member has logged this collective if it started it before its blocked point, and otherwise at least the first one
  // on the communicator that it started after that point.
  RankSet absent;
  for (const int member : dependency.ranks.list()) {
    if (member >= std::ssize(logs_)) return std::nullopt;
    const RankLog& log = logs_[member];
    const auto start = std::ranges::find_if(log.collectives, [&](const protocol::CollectiveStart& each) {
      const bool shows_absence = each.number < dependency.tag && each.position > log.position;
      return each.context == dependency.context && (each.number == dependency.tag || shows_absence);
    });
    if (start == log.collectives.end()) return std::nullopt;
    if (start->position > log.position) absent.add(member);
  }
  return absent.empty() ? std::nullopt : std::optional(absent);
}

std::optional<Stall::Blocked> Replay::blocked_point_of(int rank) const {
  const RankLog& log = logs_[rank];
  if (log.points.empty()) return std::nullopt;
  Stall::Blocked blocked{log.points.front(), log.position};
  std::erase_if(blocked.point.dependencies, [&](const auto& each) { return is_met(log, each); });
  for (protocol::Dependency& dependency : blocked.point.dependencies) {
    const bool is_final = complete_logs_.contains(rank) && complete_logs_.contains(dependency.ranks.lowest());
    if (dependency.unmatched_id != 0 && !is_final) return std::nullopt;
    const std::optional<RankSet> blockers = blockers_of(dependency);
    if (!blockers) return std::nullopt;
    dependency.ranks = *blockers;
  }
  return blocked;
}

std::vector<Stall> Replay::find_stalls() const {
  std::map<int, Stall::Blocked> all_blocked;
  Edges edges;
  for (int rank = 0; rank < std::ssize(logs_); ++rank) {
    std::optional<Stall::Blocked> blocked = blocked_point_of(rank);
    if (!blocked) continue;
    for (const protocol::Dependency& dependency : blocked->point.dependencies) {
      edges[rank].add(dependency.ranks);
      for (const int blocker : dependency.ranks.list()) edges.try_emplace(blocker);
    }
    all_blocked[rank] = std::move(*blocked);
  }

  std::vector<Stall> stalls;
  for (const RankSet& component : strongly_connected_components(edges)) {
    if (!is_closed(component, edges)) continue;
    Stall& stall = stalls.emplace_back(Stall{{}, passed_releases_});
    for (const int rank : component.list()) {
      stall.ranks.insert(all_blocked.extract(rank));
      auto is_open = [&](const protocol::FreeChoice& choice) { return stall.is_open_to(rank, choice); };
      stall.is_proof &= !stall.ranks.at(rank).point.is_optional && std::ranges::none_of(logs_[rank].choices, is_open);
    }
  }
  return stalls;
}

bool Replay::resolve(const Stall& stall) {
  bool is_new = true;
  for (const auto& [rank, blocked] : stall.ranks) {
    for (const protocol::Dependency& dependency : blocked.point.dependencies)
      is_new &= dependency.kind != EdgeKind::kReceiveOrBuffer || !logs_[rank].buffered_sites.contains(dependency.site);
  }
  for (const auto& [rank, blocked] : stall.ranks) {
    RankLog& log = logs_[rank];
    for (const protocol::Dependency& dependency : blocked.point.dependencies) {
      if (is_new && stall.is_proof && dependency.kind == EdgeKind::kReceiveOrBuffer)
        log.buffered_sites.insert(dependency.site);
    }
    for (protocol::Dependency& dependency : log.points.front().dependencies) {
      if (!dependency.is_released) continue;
      log.unmatched.erase(dependency.unmatched_id);
      treat_as_buffered(dependency);
      dependency.is_released = false;
    }
    runnable_.push_back(rank);
  }
  return is_new;
}

std::vector<Stall> Replay::run() {
  auto has_buffered_send = [](const auto& entry) {
    return std::ranges::any_of(entry.second.point.dependencies, &protocol::Dependency::is_released);
  };
  std::vector<Stall> new_stalls;
  while (true) {
    advance_all();
    std::vector<Stall> stalls = find_stalls();
    // The real run got past these points, which takes a buffered send.
    std::erase_if(stalls, [&](const Stall& stall) { return std::ranges::none_of(stall.ranks, has_buffered_send); });
    if (stalls.empty()) return new_stalls;
    for (Stall& stall : stalls) {
      if (resolve(stall)) new_stalls.push_back(std::move(stall));
    }
  }
}

void Replay::buffer_unmatched_sends() {
  for (int rank = 0; rank < std::ssize(logs_); ++rank) {
    for (const auto& [id, send] : std::exchange(logs_[rank].unmatched, {})) treat_as_buffered(*send);
    runnable_.push_back(rank);
  }
}

}  // namespace strictmpi::monitor
