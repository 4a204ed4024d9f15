#include "cluster/head.h"

#include <absl/strings/str_cat.h>
#include <absl/strings/str_join.h>

#include <numeric>

#include "generated/catalogue.h"
#include "reports/json_report.h"
#include "runtime/job/exit_status.h"

namespace strictmpi::cluster {
namespace {

using namespace std::chrono_literals;
using monitor::kNever;

// Other ranks are often about to make the same mistake. And when one is killed, launchers kill the rest.
constexpr Clock::duration kEndingGrace = 150ms;
constexpr Clock::duration kTimeToObey = 2s;
constexpr Clock::duration kTimeToReadStack = 1s;
// Packets are also lost on their way to a rank that has ended, and word of that has to come first.
constexpr Clock::duration kTimeToExplainLoss = 5s;
constexpr Clock::duration kTimeToSayFinish = 5s;
constexpr Clock::duration kPauseBetweenCopies = 1s;

reports::Run describe_run(std::vector<std::string> command, const Cluster& cluster) {
  reports::Run run{std::move(command), cluster.size()};
  if (cluster.hosts.size() > 1) run.hosts = cluster.hosts;
  return run;
}

}  // namespace

Head::Head(const Options& options, std::vector<std::string> command, const Cluster& cluster, const JobMemory& memory,
           HostLinks& links)
    : Roster(memory),
      cluster_(cluster),
      links_(links),
      monitor_(options, describe_run(std::move(command), cluster)),
      referee_(monitor_, *this),
      progress_(cluster.hosts.size()) {}

void Head::answer(int rank, const Notice& notice) {
  links_.send(slot(rank).host, message::ToRank{rank, encode_notice(notice)});
}

void Head::deliver_orders(int rank) {
  const Orders& orders = slot(rank).orders;
  links_.send(slot(rank).host, message::Order{rank, orders.survey, orders.release, orders.must_end});
}

void Head::kill(int rank) {
  links_.send(slot(rank).host, message::Kill{rank});
}

CodeStack Head::running_stack(int rank) {
  if (slot(rank).host == cluster_.own_host) return Roster::running_stack(rank);
  links_.send(slot(rank).host, message::ReadStack{rank});
  auto is_answer = [rank](const Message& message) {
    const auto* answer = std::get_if<message::RunningStack>(&message);
    return answer != nullptr && answer->rank == rank;
  };
  const std::optional<Message> answer = links_.await(is_answer, Clock::now() + kTimeToReadStack);
  return answer ? std::get<message::RunningStack>(*answer).stack : CodeStack();
}

std::uint64_t Head::progress() {
  return std::accumulate(progress_.begin(), progress_.end(), std::uint64_t{0});
}

std::string Head::host_of(int rank) const {
  return cluster_.hosts.size() > 1 ? cluster_.hosts[slot(rank).host].name : "";
}

void Head::take(int host, const Message& message) {
  if (!has_finished_) std::visit([&](const auto& each) { hear(host, each); }, message);
}

void Head::hear(int host, const message::Update& update) {
  progress_[host] = update.progress;
}

void Head::hear(int /*host*/, const message::Findings& findings) {
  take_findings(findings.report);
}

void Head::hear(int host, const message::Crashed& crashed) {
  Remains& remains = slot(crashed.rank).remains;
  if (host == cluster_.own_host || remains.is_told) return;
  crashed.remains.copy(reinterpret_cast<char*>(&remains), sizeof remains);
}

void Head::hear(int host, const message::Silent& silent) {
  lose_hosts(host, silent.hosts);
}

void Head::hear(int /*host*/, const message::FromRank& from) {
  const int rank = from.rank;
  const Notice notice = decode_notice(from.notice).value();
  if (const auto* request = std::get_if<notice::Name>(&notice)) {
    answer(rank, notice::Name{request->action, request->service, keep_name(*request)});
  } else if (const auto* unreachable = std::get_if<notice::Unreachable>(&notice)) {
    if (!loss_ || left_.contains(loss_->receiver)) loss_ = {rank, unreachable->rank, Clock::now() + kTimeToExplainLoss};
  } else {
    referee_.take(rank, notice);
  }
}

std::string Head::keep_name(const notice::Name& request) {
  std::string port = names_.contains(request.service) ? names_.at(request.service) : "";
  if (request.action == notice::Name::Action::kPublish) names_.try_emplace(request.service, request.port);
  if (request.action == notice::Name::Action::kUnpublish) names_.erase(request.service);
  return port;
}

void Head::take_findings(const std::string& report) {
  reports::Report parsed = reports::parse_json_report(report, "another host's report");
  for (auto* list : {&parsed.findings, &parsed.suppressed}) {
    for (reports::Finding& finding : *list) monitor_.add(std::move(finding));
  }
}

void Head::hear(int /*host*/, const message::Left& left) {
  left_.add(left.rank);
  referee_.note_exit(left.rank);
  const RankSlot& rank = slot(left.rank);
  const bool is_unexplained = left.has_vanished && rank.remains.signal == 0 && rank.phase != Phase::kFinalized;
  if (!is_unexplained) return referee_.judge_exit(left.rank, left.status, left.signal);
  if (!referee_.is_ending()) {
    vanishing_due_ = Clock::now() + kEndingGrace;
    referee_.end_job(kFindingStatus);
  }
  if (vanishing_due_ != kNever && (!first_vanished_ || left.time < first_vanished_->time)) first_vanished_ = left;
}

void Head::report_vanishing() {
  vanishing_due_ = kNever;
  const int rank = first_vanished_->rank;
  const problem::ExitVanished problem{rank, phrase::on_host(cluster_.hosts[slot(rank).host].name)};
  monitor_.add(monitor::make_finding(problem, {rank}, {{role::kVanished, {rank}}}));
}

void Head::lose_hosts(int witness, const std::vector<int>& lost) {
  const double seconds = std::chrono::duration<double>(monitor_.options().host_timeout).count();
  report_loss(witness, lost, phrase::silent_for(absl::StrCat(seconds)));
  if (witness != cluster_.own_host) return;
  for (const int host : lost) {
    links_.give_up_on(host);
    left_.add(cluster_.hosts[host].ranks);
  }
}

void Head::report_loss(int witness, const std::vector<int>& lost, const std::string& evidence) {
  // Each host that is left would tell the same.
  if (monitor_.has_found("network.lost")) return;
  auto describe = [this](int host) {
    return phrase::host_with(cluster_.hosts[host].name, cluster_.hosts[host].ranks.text());
  };
  std::vector<std::string> others;
  RankSet ranks;
  for (const int host : lost) {
    others.push_back(describe(host));
    ranks.add(cluster_.hosts[host].ranks);
  }
  const problem::NetworkLost problem{describe(witness), absl::StrJoin(others, ", "), evidence};
  monitor_.add(monitor::make_finding(problem, ranks, {{role::kOutOfReach, ranks}}));
  referee_.end_job(kFindingStatus);
}

Clock::time_point Head::inform_deputy() {
  const Count findings = monitor_.report().tally().total();
  if (cluster_.hosts.size() == 1 || findings == findings_with_deputy_) return kNever;
  if (Clock::now() < next_word_to_deputy_) return next_word_to_deputy_;
  links_.send(kDeputy, message::Findings{reports::json_report(monitor_.report())});
  findings_with_deputy_ = findings;
  next_word_to_deputy_ = Clock::now() + kPauseBetweenCopies;
  return kNever;
}

// Only a rank that exits by itself can have the job's status.
Clock::time_point Head::attend_to_ending() {
  if (!referee_.is_ending() || monitor_.is_holding()) return kNever;
  const Clock::time_point now = Clock::now();
  if (!ending_since_) ending_since_ = now;
  if (now < *ending_since_ + kEndingGrace) return *ending_since_ + kEndingGrace;
  if (!std::exchange(has_ordered_end_, true)) order_all_to_end();
  if (now >= *ending_since_ + kTimeToObey) finish();
  return *ending_since_ + kTimeToObey;
}

Clock::time_point Head::attend() {
  if (has_finished_) return kNever;
  if (Clock::now() >= vanishing_due_) report_vanishing();
  if (loss_ && Clock::now() >= loss_->due) {
    const auto [sender, receiver, due] = *std::exchange(loss_, std::nullopt);
    if (!left_.contains(receiver) && !referee_.is_ending())
      report_loss(slot(sender).host, {slot(receiver).host}, phrase::packets_lost(sender, receiver));
  }
  const Clock::time_point due =
      std::min({referee_.attend(), inform_deputy(), vanishing_due_, loss_ ? loss_->due : kNever});
  if (left_.size() == size()) finish();
  return has_finished_ ? kNever : std::min(due, attend_to_ending());
}

void Head::succeed(const std::string& earlier_findings, const std::vector<int>& lost) {
  if (!earlier_findings.empty()) take_findings(earlier_findings);
  lose_hosts(cluster_.own_host, lost);
  finish();
}

void Head::finish() {
  has_finished_ = true;
  if (vanishing_due_ != kNever) report_vanishing();
  referee_.finish();
  const message::Finish finish{monitor_.finish(referee_.status())};
  links_.send_to_others(finish);
  // A launcher may kill what is left on a host when its ranks have exited.
  links_.await_delivery(Clock::now() + kTimeToSayFinish);
  links_.send(cluster_.own_host, finish);
}

}  // namespace strictmpi::cluster
