#include "exploration/deciding_choices.h"

#include <absl/strings/str_join.h>

#include "generated/catalogue.h"

namespace strictmpi::exploration {
namespace {

constexpr std::size_t kMostEarlyCollectives = 2;

using Outcome = std::span<const protocol::Choice>;

// C and Fortran number an array's elements differently, so a request is named by its place.
void append_place(std::string* text, const protocol::Choice& choice) {
  constexpr const char* kSuffixes[] = {"th", "st", "nd", "rd"};
  const int place = choice.value + 1;
  const bool is_regular = place % 10 > 3 || place / 10 % 10 == 1;
  absl::StrAppend(text, place, kSuffixes[is_regular ? 0 : place % 10]);
}

std::string describe_outcome(Outcome outcome, const ChoiceEvent& event) {
  const int value = outcome.front().value;
  if (value == protocol::kNotYet) return phrase::says_not_yet();
  if (value == protocol::kCancelled) return phrase::is_cancelled();
  switch (outcome.front().point.kind) {
    using enum protocol::ChoiceKind;
    case kReceive:
      return phrase::takes_message(value);
    case kProbe:
      return phrase::sees_message(value);
    case kAny:
    case kSome:
      if (event.candidates_end - event.candidates_begin == 1) return phrase::says_yes();
      return phrase::completes_requests(absl::StrJoin(outcome, " and ", append_place));
    case kTest:
      return phrase::says_yes();
    case kCancel:
      return phrase::is_received();
    case kAccess:
      return phrase::access_is_next(value, event.rank);
    case kTurn:
      break;
  }
  return phrase::thread_is_next(value);
}

// A poll's first attempt and its success at a later one are two choices.
using ChoiceKey = std::tuple<int, protocol::ChoicePoint, bool>;

ChoiceKey key_of(int rank, const protocol::Choice& choice) {
  return {rank, choice.point, !choice.is_failure() && choice.failures > 0};
}

std::map<ChoiceKey, Outcome> outcomes_of(const monitor::Recording& recording) {
  std::map<ChoiceKey, Outcome> outcomes;
  for (int rank = 0; rank < std::ssize(recording.by_rank); ++rank) {
    for (Outcome rest = recording.by_rank[rank]; !rest.empty(); rest = rest.subspan(length_of_first(rest)))
      outcomes.emplace(key_of(rank, rest.front()), rest.first(length_of_first(rest)));
  }
  return outcomes;
}

Location call_at(const monitor::RunLog& log, std::pair<int, StackId> site) {
  Location call = log.sites.contains(site) ? log.sites.at(site) : Location("", {site.first});
  call.role = role::kChosen;
  return call;
}

}  // namespace

std::optional<DecidingChoice> first_difference(const AnalysedRun& failing, const monitor::RunLog& passing,
                                               std::optional<std::size_t> only) {
  const std::map<ChoiceKey, Outcome> others = outcomes_of(passing.recording);
  const std::map<ChoiceKey, Outcome> owns = outcomes_of(failing.log().recording);
  std::optional<DecidingChoice> first;
  for (std::size_t choice = 0; choice < failing.choices(); ++choice) {
    const Outcome own = failing.outcome_of(choice);
    const ChoiceEvent& event = failing.graph().choices[choice];
    const int rank = event.rank;
    if (own.empty() || choice != only.value_or(choice)) continue;
    // Where one run has given a poll up, that is compared with its later success in the other.
    const ChoiceKey retry{rank, own.front().point, true};
    const bool is_given_up = own.front().is_failure() && !owns.contains(retry) && others.contains(retry);
    auto other = others.find(is_given_up ? retry : key_of(rank, own.front()));
    if (other == others.end()) other = others.find({rank, own.front().point, false});
    if (other == others.end() || digest_of(rank, own) == digest_of(rank, other->second)) continue;
    if (first && first->node <= failing.node_of(choice)) continue;
    first = {failing.node_of(choice), call_at(failing.log(), failing.site_of(choice)), describe_outcome(own, event),
             describe_outcome(other->second, event)};
  }
  return first;
}

std::vector<DecidingChoice> early_collectives(const AnalysedRun& failing, const monitor::RunLog& passing) {
  std::vector<DecidingChoice> choices;
  if (passing.recording.policies.collectives_leave_early) return choices;
  for (const std::pair<int, StackId>& site : failing.graph().early_collectives) {
    const Location call = call_at(failing.log(), site);
    auto is_same_call = [&](const DecidingChoice& choice) { return choice.call.stack == call.stack; };
    if (choices.size() < kMostEarlyCollectives && std::ranges::none_of(choices, is_same_call))
      choices.push_back({0, call, phrase::leaves_early(), phrase::waits_for_all()});
  }
  return choices;
}

}  // namespace strictmpi::exploration
