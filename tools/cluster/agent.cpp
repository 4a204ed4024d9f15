#include "cluster/agent.h"

#include <poll.h>

#include "generated/catalogue.h"
#include "reports/json_report.h"
#include "reports/output.h"
#include "runtime/job/exit_status.h"

namespace strictmpi::cluster {
namespace {

using namespace std::chrono_literals;

constexpr Clock::duration kAgentLooksEvery = 100ms;
// The ranks of a host mostly change together.
constexpr Clock::duration kSharingDelay = 1ms;
// Hosts that are lost together fall silent within a beat of each other.
constexpr Clock::duration kSilenceGatheringTime = 1100ms;
constexpr int kEventsPerRound = 256;

Count calendar_time() {
  return std::chrono::floor<std::chrono::microseconds>(std::chrono::system_clock::now().time_since_epoch()).count();
}

}  // namespace

Agent::Agent(Options options, std::vector<std::string> command, const Cluster& cluster, Descriptor door)
    : options_(std::move(options)),
      command_(std::move(command)),
      cluster_(cluster),
      memory_(JobMemory::create(cluster)),
      ranks_(memory_, cluster.hosts[cluster.own_host].ranks, std::move(door)),
      links_(cluster, options_.host_timeout),
      running_(cluster.hosts[cluster.own_host].ranks.size()) {
  if (options_.gdb_rank) throw UsageError("--gdb needs StrictMPI's own mpiexec, on one host; try --debug-on-error");
  if (cluster.own_host == kHead) head_ = std::make_unique<Head>(options_, command_, cluster, memory_, links_);
  for (const int rank : cluster.hosts[cluster.own_host].ranks.list()) shared_[rank].rank = rank;
}

int Agent::run() {
  while (!job_status_) {
    for (int round = 0; round < kEventsPerRound; ++round) {
      const std::optional<LocalRanks::Event> event = ranks_.next_event();
      const std::optional<HostLinks::Received> received = links_.receive();
      if (event) take(*event);
      if (received) take(received->host, received->message);
      if (!event && !received) break;
    }
    if (!job_status_) wait_for_events(attend());
  }
  return *job_status_;
}

void Agent::wait_for_events(Clock::time_point due) {
  const auto [network, links_due] = links_.prepare_to_wait();
  pollfd interests[] = {{ranks_.descriptor(), POLLIN, 0}, {network, POLLIN, 0}};
  if (!links_.has_received())
    poll(interests, std::size(interests), monitor::milliseconds_until(std::min(due, links_due)));
}

void Agent::take(const LocalRanks::Event& event) {
  switch (event.kind) {
    case LocalRanks::Event::Kind::kNotice:
      return take_notice(event.rank, event.notice);
    case LocalRanks::Event::Kind::kSilence:
      return note_leaving({.rank = event.rank, .has_vanished = true});
    case LocalRanks::Event::Kind::kOtherMpi:
      reports::say(phrase::other_mpi(event.rank, phrase::starts_by_pmi()));
      return take_notice(event.rank, notice::EndJob{kFindingStatus});
  }
}

void Agent::take_notice(int rank, const Notice& notice) {
  const auto* finding = std::get_if<notice::Finding>(&notice);
  if (const std::optional<Notice> answer = symbolizer_.answer(notice)) {
    ranks_.answer(rank, *answer);
  } else if (finding != nullptr && finding->asker == 0) {
    if (!ledger_) ledger_.emplace(findings_, std::numeric_limits<Count>::max());
    ledger_->add(symbolizer_.symbolize(*finding));
  } else if (const auto* exit = std::get_if<notice::Exit>(&notice)) {
    note_leaving({.rank = rank, .status = exit->status, .signal = exit->signal});
  } else if (std::holds_alternative<notice::Reachable>(notice)) {
    next_sharing_ = std::min(next_sharing_, Clock::now() + kSharingDelay);
  } else {
    if (std::holds_alternative<notice::EndJob>(notice)) share_findings();
    tell_head(message::FromRank{rank, encode_notice(notice)});
  }
}

void Agent::note_leaving(message::Left left) {
  if (ranks_.slot(left.rank).has_exited.exchange(true)) return;
  left.time = calendar_time();
  share_remains(left.rank);
  if (--running_ == 0) share_findings();
  tell_head(left);
}

// It follows the changes that were made before it.
void Agent::tell_head(const Message& message) {
  for_head_.push_back(message);
  next_sharing_ = std::min(next_sharing_, Clock::now() + kSharingDelay);
}

void Agent::share_remains(int rank) {
  const Remains& remains = ranks_.slot(rank).remains;
  if (remains.signal == 0 || !shared_remains_.insert(rank).second) return;
  tell_head(message::Crashed{rank, {reinterpret_cast<const char*>(&remains), sizeof remains}});
}

void Agent::share_findings() {
  if (!ledger_) return;
  findings_.runs = {{command_, cluster_.size()}};
  tell_head(message::Findings{reports::json_report(findings_)});
  ledger_.reset();
  findings_ = {};
}

void Agent::share_changes(bool even_if_none) {
  message::Update update{{}, ranks_.progress()};
  for (auto& [rank, shared] : shared_) {
    const message::RankState state = state_of(rank, ranks_.slot(rank));
    if (std::exchange(shared, state) != state) update.changes.push_back(state);
  }
  const bool has_moved = std::exchange(shared_progress_, update.progress) != update.progress;
  const bool is_for_all = even_if_none || !update.changes.empty();
  if (is_for_all) links_.send_to_others(update);
  if (has_moved && (!is_for_all || cluster_.own_host == kHead)) links_.send(kHead, update);
  for (const Message& message : std::exchange(for_head_, {})) links_.send(kHead, message);
  next_sharing_ = monitor::kNever;
}

void Agent::take(int host, const Message& message) {
  std::visit([&](const auto& each) { obey(host, each); }, message);
  if (head_) head_->take(host, message);
}

void Agent::obey(int host, const message::Update& update) {
  if (host == cluster_.own_host || update.changes.empty()) return;
  for (const message::RankState& state : update.changes) copy_state(state, ranks_.slot(state.rank));
  ranks_.wake_all();
}

void Agent::obey(int /*host*/, const message::ToRank& to) {
  ranks_.answer(to.rank, decode_notice(to.notice).value());
}

void Agent::obey(int /*host*/, const message::Kill& order) {
  ranks_.kill(order.rank);
}

void Agent::obey(int host, const message::ReadStack& request) {
  links_.send(host, message::RunningStack{request.rank, ranks_.running_stack(request.rank)});
}

void Agent::obey(int /*host*/, const message::Findings& findings) {
  if (!head_) all_findings_ = findings.report;
}

void Agent::obey(int /*host*/, const message::Finish& finish) {
  job_status_ = finish.status;
}

void Agent::obey(int /*host*/, const message::Order& order) {
  Orders& orders = ranks_.slot(order.rank).orders;
  // On the head's own host, they are there already, and may be newer.
  if (!head_) {
    orders.survey = order.survey;
    orders.release = order.release;
    orders.must_end = order.must_end;
  }
  ranks_.deliver_orders(order.rank);
}

Clock::time_point Agent::attend() {
  const bool is_beat = links_.beat();
  const bool is_look = Clock::now() >= next_look_;
  if (is_look) {
    next_look_ = Clock::now() + kAgentLooksEvery;
    share_findings();
    for (const auto& [rank, state] : shared_) {
      if (ranks_.slot(rank).remains.is_held) share_remains(rank);
    }
    look_for_silent_hosts();
  }
  if (is_beat || is_look || Clock::now() >= next_sharing_) share_changes(is_beat);
  const Clock::time_point head_due = head_ ? head_->attend() : monitor::kNever;
  return job_status_ ? Clock::now() : std::min({head_due, next_look_, next_sharing_});
}

void Agent::look_for_silent_hosts() {
  const std::vector<int> silent = links_.silent_hosts();
  first_silence_ = silent.empty() ? monitor::kNever : std::min(first_silence_, Clock::now());
  // The head's own word should come first: a host that it too has lost is dead, and not merely cut off from us.
  if (silent.empty() || (!head_ && Clock::now() < first_silence_ + 2 * kSilenceGatheringTime)) return;
  if (Clock::now() < first_silence_ + kSilenceGatheringTime) return;
  silent.front() == kHead ? go_on_without_head(silent) : tell_head(message::Silent{silent});
}

void Agent::go_on_without_head(const std::vector<int>& lost) {
  // A deputy that has lost most hosts is itself cut off, and the head reports that.
  if (cluster_.own_host == kDeputy && lost.size() <= cluster_.hosts.size() / 2) {
    head_ = std::make_unique<Head>(options_, command_, cluster_, memory_, links_);
    return head_->succeed(all_findings_, lost);
  }
  const bool has_deputy = cluster_.own_host != kDeputy && std::ranges::count(lost, kDeputy) == 0;
  if (has_deputy && Clock::now() < first_silence_ + 4 * kSilenceGatheringTime) return;
  reports::say(phrase::cut_off(cluster_.hosts[cluster_.own_host].name, cluster_.hosts[kHead].name));
  job_status_ = kFindingStatus;
}

}  // namespace strictmpi::cluster
