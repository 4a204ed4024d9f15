#include "checks/hangs/wait_state.h"

#include <set>

#include "checks/hangs/polling_loops.h"
#include "checks/threads/blocked_threads.h"
#include "checks/threads/rules.h"
#include "generated/catalogue.h"
#include "runtime/comm_constructors/connections.h"
#include "runtime/config/launch.h"
#include "runtime/config/timeouts.h"
#include "runtime/p2p/held_send.h"
#include "runtime/p2p/send.h"
#include "runtime/progress/engine.h"
#include "runtime/windows/window.h"

namespace strictmpi::checks {
namespace {

// Beyond these limits, wait-for edges that differ only in their tags are merged, and messages are left out.
constexpr std::size_t kMaxDetailedEdges = 32;
constexpr std::size_t kMaxMessages = 64;

// Processes of other jobs are left out, and so count as able to go on.
RankSet in_job(const Members& members, RankRange ranks) {
  RankSet in_job;
  for (int rank = ranks.begin; rank < ranks.end; ++rank) {
    if (is_in_own_job(members[rank])) in_job.add(static_cast<int>(members[rank].index));
  }
  return in_job;
}

bool can_be_met_by_other_job(const WaitForEdge& edge) {
  if (edge.kind == EdgeKind::kCollective || edge.comm == nullptr || !job().has_dynamic_connections) return false;
  return in_job(edge.comm->reached_on(edge.channel), edge.ranks).size() < edge.ranks.size();
}

class EdgeDescriber {
 public:
  EdgeDescriber(const Call& waiting, Detail detail) : waiting_(waiting), detail_(detail) {}

  // Leaves out duplicate edges and alternatives, since a wait can be for a million requests.
  void add(const WaitForEdges& alternative, std::vector<std::vector<protocol::WaitForEdge>>& described) {
    std::set<Key> keys;
    std::vector<const WaitForEdge*> distinct;
    for (const WaitForEdge& edge : alternative) {
      if (!can_be_met_by_other_job(edge) && keys.insert(key_of(edge)).second) distinct.push_back(&edge);
    }
    if (!alternatives_.insert(std::move(keys)).second) return;
    described.emplace_back();
    for (const WaitForEdge* edge : distinct) described.back().push_back(describe(*edge));
  }

 private:
  using Key = std::tuple<EdgeKind, const Comm*, RankRange, std::optional<Count>>;

  Key key_of(const WaitForEdge& edge) {
    Key key{edge.kind, edge.comm, edge.ranks, edge.tag};
    if (detailed_.size() < kMaxDetailedEdges) detailed_.insert(key);
    if (edge.kind != EdgeKind::kCollective && !detailed_.contains(key)) std::get<std::optional<Count>>(key).reset();
    return key;
  }

  protocol::WaitForEdge describe(const WaitForEdge& edge) {
    protocol::WaitForEdge described;
    described.kind = edge.kind;
    described.tag = edge.tag;
    described.ranks = {job_rank()};
    if (edge.comm != nullptr) {
      described.ranks = in_job(edge.comm->reached_on(edge.channel), edge.ranks);
      described.essential = in_job(edge.comm->reached_on(edge.channel), edge.essential);
      described.context = edge.kind == EdgeKind::kMessage ? edge.comm->context_of(edge.channel) : edge.comm->context;
    }
    const bool has_own_place = edge.started != nullptr && edge.started->site.stack != waiting_.site.stack;
    if (detail_ == Detail::kWithCalls && has_own_place && places_++ < kMaxDetailedEdges) {
      described.started = locate(*edge.started, role::kStarted);
    }
    return described;
  }

  const Call& waiting_;
  const Detail detail_;
  std::set<Key> detailed_;
  std::set<std::set<Key>> alternatives_;
  std::size_t places_ = 0;
};

enum class OtherThreads { kAsleep, kForbidden, kMayCall };

OtherThreads state_of_other_threads(const std::vector<const Wait*>& waits) {
  std::vector<pid_t> waiting;
  std::ranges::transform(waits, std::back_inserter(waiting), &Wait::thread);
  if (are_other_threads_blocked(waiting)) return OtherThreads::kAsleep;

  const Clock::time_point since = waits.front()->since;
  // If such a thread is about to call MPI, that is a better finding than the hang.
  const bool has_waited = since != Clock::time_point() && Clock::now() - since >= process_options().grace;
  return has_waited && !threads_call_freely() ? OtherThreads::kForbidden : OtherThreads::kMayCall;
}

void add_waits(protocol::WaitState& wait_state, Detail detail) {
  std::vector<const Wait*> waits = engine().waits();
  std::erase_if(waits, [](const Wait* wait) { return !wait->is_idle || wait->is_done(); });
  if (const protocol::Wait* loop = waits.empty() ? endless_loop() : nullptr) {
    wait_state.is_blocked = engine().is_quiet() && !is_about_to_release_send();
    wait_state.waits.push_back(*loop);
  }
  if (waits.empty()) return;

  const OtherThreads others = state_of_other_threads(waits);
  const bool is_any_leaving = std::ranges::any_of(engine().waits(), [](const Wait* wait) { return wait->is_done(); });
  wait_state.is_blocked =
      others != OtherThreads::kMayCall && !is_any_leaving && engine().is_quiet() && !is_about_to_release_send();
  wait_state.disregards_threads = others == OtherThreads::kForbidden;
  for (const Wait* wait : waits) wait_state.waits.push_back(describe_wait(*wait, detail));
  if (job().is_finalizing && !connected_processes_of_other_jobs().empty()) {
    wait_state.waits.front().call.notes.push_back(phrase::still_connected());
  }
  if (others == OtherThreads::kForbidden) {
    wait_state.waits.front().call.notes.push_back(phrase::other_threads_forbidden(name_of(job().thread_level)));
  }
}

std::vector<protocol::Traffic> traffic() {
  std::vector<protocol::Traffic> all;
  for (int rank = 0; rank < job_memory().size(); ++rank) {
    const Peer peer{job().self.job, static_cast<std::uint32_t>(rank)};
    const protocol::Traffic with{rank, engine().outbox().packets_to(peer), engine().packets_from(peer)};
    if (with.sent != 0 || with.received != 0) all.push_back(with);
  }
  return all;
}

std::vector<protocol::HeldLocks> held_locks(Detail detail) {
  std::vector<protocol::HeldLocks> all;
  for (const Window* window : all_windows()) {
    if (!window->epochs.is_passive()) continue;
    protocol::HeldLocks& held = all.emplace_back();
    held.window = window->id();
    for (int rank = 0; rank < window->size(); ++rank) {
      const Target& target = window->targets[rank];
      if (!target.must_unlock || !target.is_lock_granted) continue;
      RankSet& of_type = target.lock_type == LockType::kShared ? held.shared : held.exclusive;
      of_type.add(in_job(window->comm->members(), RankRange::only(rank)));
      const Site taken = Epochs::is_open(target.locked_at) ? target.locked_at : window->epochs.lock_all;
      const bool is_wanted = detail == Detail::kWithCalls && held.taken.call.empty() && Epochs::is_open(taken);
      if (is_wanted) held.taken = locate(taken, role::kLocked);
    }
  }
  return all;
}

std::vector<protocol::PendingMessage> pending_messages() {
  std::vector<protocol::PendingMessage> messages;
  std::set<std::tuple<int, Context, int>> listed;
  for (const auto& [call, route, bytes, is_reported_lost] : unmatched_sends()) {
    if (!is_in_own_job(route.peer())) continue;
    const auto destination = static_cast<int>(route.peer().index);
    const Context context = route.comm.context_of(route.channel);
    if (!listed.emplace(destination, context, route.tag).second) continue;
    messages.push_back({destination, context, route.tag, locate(call, role::kSent)});
    if (messages.size() == kMaxMessages) break;
  }
  return messages;
}

}  // namespace

protocol::Wait describe_wait(const Wait& wait, Detail detail) {
  protocol::Wait described;
  if (detail == Detail::kWithCalls) described.call = locate(wait.call, role::kDefault);
  EdgeDescriber describer(wait.call, detail);
  for (const WaitForEdges& alternative : wait.edges()) describer.add(alternative, described.alternatives);
  return described;
}

protocol::WaitState describe_wait_state(Detail detail) {
  protocol::WaitState wait_state;
  wait_state.version = current_wait_version();
  wait_state.is_finalizing = job().is_finalizing;
  wait_state.choices_left = is_scheduling() ? scheduler().choices_left() : 0;
  add_waits(wait_state, detail);
  wait_state.traffic = traffic();
  wait_state.collectives = Comm::collectives_by_context();
  wait_state.omits_communicators = Comm::are_any_unlisted();
  wait_state.locks = held_locks(detail);
  if (detail == Detail::kWithCalls) {
    wait_state.messages = pending_messages();
    wait_state.history = locate_last_calls();
  }
  return wait_state;
}

std::uint64_t current_wait_version() {
  return endless_loop() != nullptr ? version_of_endless_loop() : call_history.calls() + engine().waits_begun();
}

}  // namespace strictmpi::checks
