#include "cluster/agent.h"

#include <poll.h>

#include "generated/catalogue.h"
#include "reports/json_report.h"
#include "reports/output.h"
#include "reports/output_queue.h"
#include "runtime/config/exit_status.h"
#include "runtime/config/timeouts.h"

namespace strictmpi::cluster {
namespace {

constexpr int kEventsPerRound = 256;

Count calendar_time() {
  return std::chrono::floor<std::chrono::microseconds>(std::chrono::system_clock::now().time_since_epoch()).count();
}

}  // namespace

Agent::Agent(Options options, std::vector<std::string> command, const Cluster& cluster, Descriptor listener)
    : options_(std::move(options)),
      command_(std::move(command)),
      cluster_(cluster),
      memory_(JobMemory::create(cluster)),
      ranks_(memory_, cluster.hosts[cluster.own_host].ranks, std::move(listener)),
      links_(cluster, options_.host_timeout),
      choices_(memory_) {
  if (options_.gdb_rank) throw UsageError("--gdb needs StrictMPI's own mpiexec, on one host; try --debug-on-error");
  if (options_.explores()) throw UsageError(kExploreNeedsOneHost);
  memory_.set_scheduled(options_.records_or_replays());
  if (cluster.own_host == kHead) head_ = std::make_unique<Head>(options_, command_, cluster, memory_, links_);
  for (const int rank : cluster.hosts[cluster.own_host].ranks.list()) shared_[rank].rank = rank;
}

int Agent::run() {
  while (!job_status_) {
    for (int round = 0; round < kEventsPerRound; ++round) {
      const std::optional<LocalRanks::Event> event = ranks_.next_event();
      const std::optional<HostLinks::Received> received = links_.receive();
      if (event) handle_event(*event);
      if (received) dispatch(received->host, received->message);
      if (!event && !received) break;
    }
    if (!job_status_) wait_for_events(run_due_work());
  }
  return *job_status_;
}

void Agent::wait_for_events(Clock::time_point due) {
  const auto [network, links_due] = links_.prepare_to_wait();
  const auto [output, errors] = reports::output_queue().interests();
  pollfd interests[] = {{ranks_.descriptor(), POLLIN, 0},
                        {network, POLLIN, 0},
                        output,
                        errors,
                        monitor::background_symbolizer().interest()};
  if (!links_.has_received()) poll(interests, std::size(interests), milliseconds_until(std::min(due, links_due)));
  reports::output_queue().write_what_fits();
  monitor::background_symbolizer().deliver_results();
}

void Agent::handle_event(const LocalRanks::Event& event) {
  switch (event.kind) {
    case LocalRanks::Event::Kind::kMonitorMessage:
      return handle_monitor_message(event.rank, event.monitor_message);
    case LocalRanks::Event::Kind::kDisconnected:
      return note_exit({.rank = event.rank, .has_vanished = true});
    case LocalRanks::Event::Kind::kOtherMpi:
      reports::print_diagnostic(phrase::other_mpi(event.rank, phrase::starts_by_pmi()));
      return handle_monitor_message(event.rank, protocol::EndJob{kFindingStatus});
  }
}

void Agent::handle_monitor_message(int rank, const MonitorMessage& monitor_message) {
  const auto* finding = std::get_if<protocol::Finding>(&monitor_message);
  if (monitor::answer_if_about_debug_info(rank, ranks_, monitor_message)) return;
  if (finding != nullptr && finding->waiting_process == 0) {
    merge(*finding);
  } else if (const auto* exit = std::get_if<protocol::Exit>(&monitor_message)) {
    note_exit({.rank = rank, .status = exit->status, .signal = exit->signal});
  } else if (std::holds_alternative<protocol::Reachable>(monitor_message)) {
    next_sharing_ = std::min(next_sharing_, Clock::now() + timeout::kSharingDelay);
  } else if (std::holds_alternative<protocol::ChoiceLog>(monitor_message)) {
    share_choices(rank);
  } else if (std::holds_alternative<protocol::EndJob>(monitor_message)) {
    share_choices(rank);
    send_to_head_after_findings(message::FromRank{rank, encode_monitor_message(monitor_message)});
  } else {
    // A wait state can end the job, so the choices that have led to it go first.
    if (std::holds_alternative<protocol::WaitState>(monitor_message)) share_choices(rank);
    send_to_head(message::FromRank{rank, encode_monitor_message(monitor_message)});
  }
}

void Agent::merge(const protocol::Finding& reported) {
  auto symbolize = [reported](monitor::Symbolizer& symbolizer) { return symbolizer.symbolize(reported); };
  monitor::background_symbolizer().submit(symbolize, [this](reports::Finding finding) {
    if (!merger_) merger_.emplace(findings_, std::numeric_limits<Count>::max());
    merger_->add(std::move(finding));
  });
}

// A message that can make the head finish the job must not overtake this host's findings.
void Agent::send_to_head_after_findings(const Message& message) {
  monitor::background_symbolizer().after_pending_work([this, message] {
    share_findings();
    send_to_head(message);
  });
}

void Agent::note_exit(message::RankExit rank_exit) {
  if (ranks_.slot(rank_exit.rank).has_exited.exchange(true)) return;
  if (ranks_.slot(rank_exit.rank).has_lost_monitor)
    handle_monitor_message(rank_exit.rank, protocol::EndJob{kFindingStatus});
  rank_exit.has_unsent_records = ranks_.slot(rank_exit.rank).has_unsent_records;
  rank_exit.time = calendar_time();
  share_crash_record(rank_exit.rank);
  share_choices(rank_exit.rank);
  send_to_head_after_findings(rank_exit);
}

// The message is queued, so that it follows the update with the changes of state that were made before it.
void Agent::send_to_head(const Message& message) {
  for_head_.push_back(message);
  next_sharing_ = std::min(next_sharing_, Clock::now() + timeout::kSharingDelay);
}

void Agent::share_crash_record(int rank) {
  const CrashRecord& crash_record = ranks_.slot(rank).crash_record;
  if (crash_record.signal == 0 || !shared_crash_records_.insert(rank).second) return;
  send_to_head(message::Crashed{rank, {reinterpret_cast<const char*>(&crash_record), sizeof crash_record}});
}

void Agent::share_choices(int rank) {
  const protocol::ChoiceLog log = choices_.take(rank);
  if (!log.choices.empty()) send_to_head(message::FromRank{rank, encode_monitor_message(log)});
}

void Agent::share_findings() {
  if (!merger_) return;
  findings_.runs = {{command_, cluster_.size()}};
  send_to_head(message::Findings{reports::json_report(findings_)});
  merger_.reset();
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
  next_sharing_ = kNever;
}

void Agent::dispatch(int host, const Message& message) {
  std::visit([&](const auto& each) { handle(host, each); }, message);
  if (head_) head_->dispatch(host, message);
}

void Agent::handle(int host, const message::Update& update) {
  if (host == cluster_.own_host || update.changes.empty()) return;
  for (const message::RankState& state : update.changes) copy_state(state, ranks_.slot(state.rank));
  ranks_.wake_all();
}

void Agent::handle(int /*host*/, const message::ToRank& to) {
  ranks_.answer(to.rank, decode_monitor_message(to.monitor_message).value());
}

void Agent::handle(int /*host*/, const message::Kill& request) {
  ranks_.kill(request.rank);
}

void Agent::handle(int host, const message::ReadStack& request) {
  links_.send(host, message::RunningStack{request.rank, ranks_.running_stack(request.rank)});
}

void Agent::handle(int /*host*/, const message::Findings& findings) {
  if (!head_) all_findings_ = findings.report;
}

void Agent::handle(int /*host*/, const message::Finish& finish) {
  job_status_ = finish.status;
}

void Agent::handle(int /*host*/, const message::Commands& received) {
  MonitorCommands& commands = ranks_.slot(received.rank).commands;
  // On the head's own host, the commands are in the slot already, and may be newer than the message.
  if (!head_) {
    commands.snapshot = received.snapshot;
    commands.must_end = received.must_end;
    commands.loop_proof = received.loop_proof;
    commands.freedom = received.freedom;
  }
  ranks_.deliver_commands(received.rank);
}

Clock::time_point Agent::run_due_work() {
  const bool is_heartbeat = links_.advance_heartbeat();
  const bool is_look = Clock::now() >= next_look_;
  if (is_look) {
    next_look_ = Clock::now() + timeout::kAgentInterval;
    share_findings();
    for (const auto& [rank, state] : shared_) {
      if (ranks_.slot(rank).crash_record.is_held) share_crash_record(rank);
      share_choices(rank);
    }
    look_for_silent_hosts();
  }
  if (is_heartbeat || is_look || Clock::now() >= next_sharing_) share_changes(is_heartbeat);
  const Clock::time_point head_due = head_ ? head_->run_due_work() : kNever;
  return job_status_ ? Clock::now() : std::min({head_due, next_look_, next_sharing_});
}

void Agent::look_for_silent_hosts() {
  const std::vector<int> silent = links_.silent_hosts();
  first_silence_ = silent.empty() ? kNever : std::min(first_silence_, Clock::now());
  // Other hosts wait longer, so that the head's verdict comes first: a host that the head has lost too is dead, and not
  // merely cut off from us.
  if (silent.empty() || (!head_ && Clock::now() < first_silence_ + 2 * timeout::kGatheringSilentHosts)) return;
  if (Clock::now() < first_silence_ + timeout::kGatheringSilentHosts) return;
  silent.front() == kHead ? go_on_without_head(silent) : send_to_head(message::Silent{silent});
}

void Agent::go_on_without_head(const std::vector<int>& lost) {
  // A deputy that has lost most hosts is itself cut off, and the head reports that.
  if (cluster_.own_host == kDeputy && lost.size() <= cluster_.hosts.size() / 2) {
    head_ = std::make_unique<Head>(options_, command_, cluster_, memory_, links_);
    return head_->take_over(all_findings_, lost);
  }
  const bool has_deputy = cluster_.own_host != kDeputy && std::ranges::count(lost, kDeputy) == 0;
  if (has_deputy && Clock::now() < first_silence_ + 4 * timeout::kGatheringSilentHosts) return;
  reports::print_diagnostic(phrase::cut_off(cluster_.hosts[cluster_.own_host].name, cluster_.hosts[kHead].name));
  job_status_ = kFindingStatus;
}

}  // namespace strictmpi::cluster
