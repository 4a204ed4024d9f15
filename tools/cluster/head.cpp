#include "cluster/head.h"

#include <absl/strings/str_cat.h>
#include <absl/strings/str_join.h>

#include <numeric>

#include "generated/catalogue.h"
#include "reports/json_report.h"
#include "runtime/config/exit_status.h"
#include "runtime/config/timeouts.h"

namespace strictmpi::cluster {
namespace {

reports::Run describe_run(std::vector<std::string> command, const Cluster& cluster) {
  reports::Run run{std::move(command), cluster.size()};
  if (cluster.hosts.size() > 1) run.hosts = cluster.hosts;
  return run;
}

}  // namespace

Head::Head(const Options& options, std::vector<std::string> command, const Cluster& cluster, const JobMemory& memory,
           HostLinks& links)
    : RankAccess(memory),
      cluster_(cluster),
      links_(links),
      monitor_(options, describe_run(std::move(command), cluster)),
      controller_(monitor_, *this),
      progress_(cluster.hosts.size()) {}

void Head::answer(int rank, const MonitorMessage& monitor_message) {
  links_.send(slot(rank).host, message::ToRank{rank, encode_monitor_message(monitor_message)});
}

void Head::deliver_commands(int rank) {
  const MonitorCommands& commands = slot(rank).commands;
  links_.send(slot(rank).host,
              message::Commands{rank, commands.snapshot, commands.must_end, commands.loop_proof, commands.freedom});
}

void Head::kill(int rank) {
  links_.send(slot(rank).host, message::Kill{rank});
}

CodeStack Head::running_stack(int rank) {
  if (slot(rank).host == cluster_.own_host) return RankAccess::running_stack(rank);
  links_.send(slot(rank).host, message::ReadStack{rank});
  auto is_answer = [rank](const Message& message) {
    const auto* answer = std::get_if<message::RunningStack>(&message);
    return answer != nullptr && answer->rank == rank;
  };
  const std::optional<Message> answer = links_.await(is_answer, Clock::now() + timeout::kRemoteStack);
  return answer ? std::get<message::RunningStack>(*answer).stack : CodeStack();
}

std::uint64_t Head::progress() {
  return std::accumulate(progress_.begin(), progress_.end(), std::uint64_t{0});
}

std::string Head::host_of(int rank) const {
  return cluster_.hosts.size() > 1 ? cluster_.hosts[slot(rank).host].name : "";
}

void Head::dispatch(int host, const Message& message) {
  if (!has_finished_) std::visit([&](const auto& each) { handle(host, each); }, message);
}

void Head::handle(int host, const message::Update& update) {
  progress_[host] = update.progress;
}

void Head::handle(int /*host*/, const message::Findings& findings) {
  add_findings(findings.report);
}

void Head::handle(int host, const message::Crashed& crashed) {
  CrashRecord& crash_record = slot(crashed.rank).crash_record;
  if (host == cluster_.own_host || crash_record.is_reported) return;
  crashed.crash_record.copy(reinterpret_cast<char*>(&crash_record), sizeof crash_record);
}

void Head::handle(int host, const message::Silent& silent) {
  lose_hosts(host, silent.hosts);
}

void Head::handle(int /*host*/, const message::FromRank& from) {
  const int rank = from.rank;
  const MonitorMessage monitor_message = decode_monitor_message(from.monitor_message).value();
  if (const auto* request = std::get_if<protocol::Name>(&monitor_message)) {
    answer(rank, protocol::Name{request->action, request->service, serve_name_request(*request)});
  } else if (const auto* unreachable = std::get_if<protocol::Unreachable>(&monitor_message)) {
    if (!loss_ || exited_.contains(loss_->receiver))
      loss_ = {rank, unreachable->rank, unreachable->reason, Clock::now() + timeout::kExplainingLostPackets};
  } else {
    controller_.handle(rank, monitor_message);
  }
}

std::string Head::serve_name_request(const protocol::Name& request) {
  std::string port = names_.contains(request.service) ? names_.at(request.service) : "";
  if (request.action == protocol::Name::Action::kPublish) names_.try_emplace(request.service, request.port);
  if (request.action == protocol::Name::Action::kUnpublish) names_.erase(request.service);
  return port;
}

void Head::add_findings(const std::string& report) {
  reports::Report parsed = reports::parse_json_report(report, "another host's report");
  for (auto* list : {&parsed.findings, &parsed.suppressed}) {
    for (reports::Finding& finding : *list) monitor_.add(std::move(finding));
  }
}

void Head::handle(int /*host*/, const message::RankExit& rank_exit) {
  exited_.add(rank_exit.rank);
  controller_.note_exit(rank_exit.rank);
  RankSlot& rank = slot(rank_exit.rank);
  rank.has_unsent_records = rank_exit.has_unsent_records;
  const bool is_unexplained =
      rank_exit.has_vanished && rank.crash_record.signal == 0 && rank.phase != Phase::kFinalized;
  if (!is_unexplained) return controller_.handle_exit(rank_exit.rank, rank_exit.status, rank_exit.signal);
  if (!controller_.is_ending()) {
    vanishing_due_ = Clock::now() + timeout::kGrace;
    controller_.end_job(kFindingStatus);
  }
  if (vanishing_due_ != kNever && (!first_vanished_ || rank_exit.time < first_vanished_->time))
    first_vanished_ = rank_exit;
}

void Head::report_vanishing() {
  vanishing_due_ = kNever;
  const int rank = first_vanished_->rank;
  const problem::ExitVanished problem{rank, phrase::on_host(cluster_.hosts[slot(rank).host].name)};
  monitor_.add(monitor::make_finding(problem, {rank}, {{role::kVanished, {rank}}}));
}

void Head::lose_hosts(int observer_host, const std::vector<int>& lost) {
  const double seconds = std::chrono::duration<double>(monitor_.options().host_timeout).count();
  report_loss(observer_host, lost, phrase::silent_for(absl::StrCat(seconds)));
  if (observer_host != cluster_.own_host) return;
  for (const int host : lost) {
    links_.give_up_on(host);
    exited_.add(cluster_.hosts[host].ranks);
  }
}

void Head::report_loss(int observer_host, const std::vector<int>& lost, const std::string& evidence) {
  // Only the first loss is reported, since every remaining host would report the same.
  if (std::exchange(has_reported_loss_, true)) return;
  auto describe = [this](int host) {
    return phrase::host_with(cluster_.hosts[host].name, cluster_.hosts[host].ranks.text());
  };
  std::vector<std::string> others;
  RankSet ranks;
  for (const int host : lost) {
    others.push_back(describe(host));
    ranks.add(cluster_.hosts[host].ranks);
  }
  const problem::NetworkLost problem{describe(observer_host), absl::StrJoin(others, ", "), evidence};
  monitor_.add(monitor::make_finding(problem, ranks, {{role::kOutOfReach, ranks}}));
  controller_.end_job(kFindingStatus);
}

Clock::time_point Head::update_deputy() {
  const Count findings = monitor_.report().tally().total();
  if (cluster_.hosts.size() == 1 || findings == findings_with_deputy_) return kNever;
  if (Clock::now() < next_deputy_update_) return next_deputy_update_;
  links_.send(kDeputy, message::Findings{reports::json_report(monitor_.report())});
  findings_with_deputy_ = findings;
  next_deputy_update_ = Clock::now() + timeout::kDeputyUpdateInterval;
  return kNever;
}

// Ends the job in two steps. The ranks are commanded to exit rather than killed, since only a rank that exits by itself
// can return the job's status.
Clock::time_point Head::run_ending_timer() {
  if (!controller_.is_ending() || monitor_.is_holding()) return kNever;
  const Clock::time_point now = Clock::now();
  if (!ending_since_) ending_since_ = now;
  if (now < *ending_since_ + timeout::kGrace) return *ending_since_ + timeout::kGrace;
  if (!std::exchange(has_commanded_end_, true)) command_all_to_end();
  if (now >= *ending_since_ + timeout::kLongGrace) finish();
  return *ending_since_ + timeout::kLongGrace;
}

Clock::time_point Head::run_due_work() {
  if (has_finished_) return kNever;
  if (Clock::now() >= vanishing_due_) report_vanishing();
  if (loss_ && Clock::now() >= loss_->due) {
    const auto [sender, receiver, reason, due] = *std::exchange(loss_, std::nullopt);
    if (!exited_.contains(receiver) && !controller_.has_to_end())
      report_loss(slot(sender).host, {slot(receiver).host}, phrase::packets_lost(sender, receiver, reason));
  }
  const Clock::time_point due =
      std::min({controller_.run_due_work(), update_deputy(), vanishing_due_, loss_ ? loss_->due : kNever});
  if (exited_.size() == size()) finish();
  return has_finished_ ? kNever : std::min(due, run_ending_timer());
}

void Head::take_over(const std::string& earlier_findings, const std::vector<int>& lost) {
  if (!earlier_findings.empty()) add_findings(earlier_findings);
  lose_hosts(cluster_.own_host, lost);
  finish();
}

void Head::finish() {
  has_finished_ = true;
  if (vanishing_due_ != kNever) report_vanishing();
  controller_.finish();
  const message::Finish finish{monitor_.finish(controller_.status())};
  links_.send_to_others(finish);
  // A launcher may kill what is left on a host when its ranks have exited.
  links_.await_delivery(Clock::now() + timeout::kDeliveringFinish);
  links_.send(cluster_.own_host, finish);
}

}  // namespace strictmpi::cluster
