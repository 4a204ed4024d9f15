#include "exploration/search.h"

#include <algorithm>
#include <numeric>

namespace strictmpi::exploration {
namespace {

// These limits bound the search's memory, and its time between two runs.
constexpr Count kMostKeptEvents = protocol::Trace::kCapacity;
constexpr Count kMostSteps = 200'000'000;

Digest sum_of(const std::vector<Digest>& digests, protocol::Policies policies) {
  return std::accumulate(digests.begin(), digests.end(), Digest{policies.collectives_leave_early});
}

bool has_all(const std::vector<Digest>& run, const std::vector<Digest>& plan) {
  return std::ranges::all_of(plan, [&](Digest digest) { return std::ranges::binary_search(run, digest); });
}

// The replay without buffering proves nothing at a call that need not wait for its sends.
bool has_optional_sends(const AnalysedRun& run) {
  const EventGraph& graph = run.graph();
  return std::ranges::any_of(graph.candidates, [&](const Candidate& candidate) {
    const int message = graph.operations[candidate.operation].message;
    return message != kNone && !graph.messages[message].is_synchronous;
  });
}

}  // namespace

RunNumber Search::add(std::shared_ptr<const monitor::RunLog> log, bool may_depend_on_buffering) {
  const RunNumber number = runs_.size();
  Run& run = runs_.emplace_back(Run{{}, log->recording.policies});
  has_analysed_all_ &= log->has_all_events && log->has_all_choices;
  if (kept_events_ + std::ssize(log->events) > kMostKeptEvents) {
    has_analysed_all_ = false;
    return number;
  }
  run.digests = digests_of(log->recording);
  // An order that has been run before has no new steps.
  if (!orders_.insert(sum_of(run.digests, run.policies)).second) {
    run.digests.clear();
    return number;
  }
  kept_events_ += std::ssize(log->events);
  run.log = log;
  run.analysis = std::make_unique<AnalysedRun>(std::move(log));
  add_choices_of(number);
  add_policy_steps(number, may_depend_on_buffering);
  if (number == 0) add_starvation_steps(*run.analysis);
  return number;
}

void Search::add_choices_of(RunNumber number) {
  const AnalysedRun& run = *runs_[number].analysis;
  absl::flat_hash_map<std::tuple<int, StackId, Alternative::Sort>, std::size_t> known_sites;
  for (std::size_t choice = 0; choice < run.choices(); ++choice) {
    if (run.outcome_of(choice).empty()) continue;
    const protocol::Choice& outcome = run.outcome_of(choice).front();
    const bool is_test = is_poll(outcome.point) && outcome.point.kind != protocol::ChoiceKind::kProbe;
    if (outcome.point.kind != protocol::ChoiceKind::kTurn)
      kinds_.insert(is_test ? protocol::ChoiceKind::kTest : outcome.point.kind);
    const auto [rank, stack] = run.site_of(choice);
    for (const Alternative& alternative : run.alternatives_of(choice)) {
      has_rival_threads_ |= outcome.point.kind == protocol::ChoiceKind::kTurn;
      const auto [known, is_new_here] = known_sites.try_emplace({rank, stack, alternative.sort});
      bool is_new_site = false;
      if (is_new_here) {
        const auto described = run.log().sites.find({rank, stack});
        const Location call = described != run.log().sites.end() ? described->second : Location("", {rank});
        known->second = site_indices_.try_emplace({call.stack, alternative.sort}, sites_.size()).first->second;
        is_new_site = known->second == sites_.size();
        if (is_new_site) sites_.push_back({call, alternative.sort});
      }
      std::deque<OpenChoice>& open = sites_[known->second].choices;
      // A poll is made to fail for longer only once for each site.
      if (alternative.sort == Alternative::Sort::kOnlyLater && !is_new_site) continue;
      if (open.empty() || open.back().run != number || open.back().choice != choice) open.push_back({number, choice});
    }
  }
}

void Search::add_policy_steps(RunNumber number, bool may_depend_on_buffering) {
  const AnalysedRun& run = *runs_[number].analysis;
  const monitor::Recording& recording = run.log().recording;
  has_standard_sends_ |= run.graph().has_standard_sends;
  if (run.graph().has_collectives_that_may_leave_early && !std::exchange(has_early_step_, true))
    policy_steps_.push_back({{{recording.ranks, {.collectives_leave_early = true}, recording.duration}}, number});

  // Whether the replay has a verdict depends on which sends were buffered, so the first run gets this step regardless.
  const bool has_choices = run.graph().has_standard_sends && !kinds_.empty();
  const bool is_unproved = may_depend_on_buffering || has_optional_sends(run) || (number == 0 && has_choices);
  if (!is_unproved || !recording.policies.buffers_sends) return;
  Step step{{recording}, number};
  step.plan.recording.policies.buffers_sends = false;
  policy_steps_.push_back(std::move(step));
}

// Starving a rank changes little unless others have a choice that involves it.
void Search::add_starvation_steps(const AnalysedRun& run) {
  const EventGraph& graph = run.graph();
  std::set<int> involved;
  auto add_peer_of = [&](const Operation& operation) {
    const int message = operation.receive != kNone ? graph.receives[operation.receive].message : kNone;
    if (message != kNone) involved.insert(graph.messages[message].sender);
  };
  for (const ChoiceEvent& choice : graph.choices) {
    if (choice.operation != kNone) add_peer_of(graph.operations[choice.operation]);
  }
  for (const Candidate& candidate : graph.candidates) add_peer_of(graph.operations[candidate.operation]);
  for (const Access& access : graph.accesses) involved.insert(access.issue.rank);
  const monitor::Recording& recording = run.log().recording;
  for (const int rank : involved) starvation_steps_.push_back({{{recording.ranks, {}, recording.duration}, rank}});
}

std::optional<RunNumber> Search::run_with(const monitor::Recording& plan) const {
  const std::vector<Digest> digests = digests_of(plan);
  for (RunNumber number = 0; number < runs_.size(); ++number) {
    const Run& run = runs_[number];
    const bool is_as_strict = plan.policies.collectives_leave_early || !run.policies.collectives_leave_early;
    if (is_as_strict && has_all(run.digests, digests)) return number;
  }
  return std::nullopt;
}

std::shared_ptr<const monitor::RunLog> Search::log_of(RunNumber run) const {
  return runs_[run].log;
}

// A plan that has turned out to be impossible can come up again, from another run.
bool Search::is_new(const monitor::Recording& plan, Alternative::Sort sort) const {
  if (sort == Alternative::Sort::kOnlyLater) return true;
  return !tried_plans_.contains(sum_of(digests_of(plan), plan.policies)) && !run_with(plan);
}

std::optional<Step> Search::next_step_of(OpenChoice& open, Alternative::Sort sort) {
  AnalysedRun& run = *runs_[open.run].analysis;
  const std::vector<Alternative> alternatives = run.alternatives_of(open.choice);
  const bool has_left_early = run.log().recording.policies.collectives_leave_early;
  const bool may_leave_early = has_left_early || run.graph().has_collectives_that_may_leave_early;
  while (open.next < 2 * alternatives.size()) {
    const bool synchronizes = open.next < alternatives.size();
    const Alternative& alternative = alternatives[open.next++ % alternatives.size()];
    if (alternative.sort != sort || (synchronizes ? has_left_early : !may_leave_early)) continue;
    const Count steps_before = run.steps();
    std::optional<Step> step;
    if (run.is_open(alternative, synchronizes)) step = Step{{run.plan_for(alternative, synchronizes)}, open.run, true};
    steps_ += run.steps() - steps_before;
    if (step && sort == Alternative::Sort::kOnlyLater) open.next = 2 * alternatives.size();
    if (step && is_new(step->plan.recording, sort)) return step;
  }
  return std::nullopt;
}

// A site's choices are taken from both ends in turn, so that a few tries reach both early and late ones.
bool Search::has_step(Site& site) {
  if (site.found && !is_new(site.found->plan.recording, site.sort)) site.found.reset();
  const bool takes_last = site.tries % 2 == 1;
  while (!site.found && !site.choices.empty()) {
    if (steps_ > kMostSteps) {
      has_analysed_all_ = false;
      return false;
    }
    site.found = next_step_of(takes_last ? site.choices.back() : site.choices.front(), site.sort);
    if (!site.found) takes_last ? site.choices.pop_back() : site.choices.pop_front();
  }
  return site.found.has_value();
}

std::optional<Step> Search::next() {
  std::vector<Site*> order;
  for (Site& site : sites_) order.push_back(&site);
  // How often a poll fails is the least likely to matter.
  auto tries_of = [](const Site* site) { return site->tries + (site->sort >= Alternative::Sort::kOnlyLater ? 2 : 0); };
  std::ranges::stable_sort(order, {}, tries_of);
  const auto first = std::ranges::find_if(order, [this](Site* site) { return has_step(*site); });
  Site* const site = first != order.end() ? *first : nullptr;

  const bool has_untouched_site = site != nullptr && tries_of(site) == 0;
  // Once each policy has had a run, further ones wait for the orders that are left.
  const bool wants_policy = !policy_steps_.empty() && (site == nullptr || policy_steps_.front().parent == 0);
  const bool wants_starvation = !starvation_steps_.empty() && site != nullptr;
  if (!has_untouched_site && (wants_policy || wants_starvation)) {
    std::deque<Step>& steps = wants_policy ? policy_steps_ : starvation_steps_;
    Step step = std::move(steps.front());
    steps.pop_front();
    return step;
  }
  if (site == nullptr) return std::nullopt;
  ++site->tries;
  steps_ = 0;
  tried_plans_.insert(sum_of(digests_of(site->found->plan.recording), site->found->plan.recording.policies));
  return std::exchange(site->found, std::nullopt);
}

std::vector<Location> Search::untried_sites() {
  std::vector<Location> calls;
  for (Site& site : sites_) {
    const bool is_listed = std::ranges::count(calls, site.call.stack, &Location::stack) > 0;
    if (!is_listed && (has_step(site) || !site.choices.empty())) calls.push_back(site.call);
  }
  return calls;
}

}  // namespace strictmpi::exploration
