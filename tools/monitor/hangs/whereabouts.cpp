#include "monitor/hangs/whereabouts.h"

#include "generated/catalogue.h"
#include "monitor/hangs/account.h"

namespace strictmpi::monitor {
namespace {

// Each takes some milliseconds.
constexpr int kMostStacksRead = 64;

const char* role_outside(Phase phase, bool has_answered) {
  if (phase == Phase::kStarting) return role::kBeforeInit;
  if (phase == Phase::kFinalized) return role::kAfterFinalize;
  return has_answered ? role::kOutside : role::kSilent;
}

}  // namespace

std::vector<SourceLocation> locate_all_ranks(const Standings& answers, const Survey& survey, Roster& roster,
                                             Symbolizer& symbolizer) {
  auto is_waiting = [&](int rank) { return answers.contains(rank) && !answers.at(rank).waits.empty(); };
  Account account(answers, symbolizer);

  // These come first, since the others are probably waiting for them.
  int stacks_read = 0;
  for (int rank = 0; rank < roster.size(); ++rank) {
    if (is_waiting(rank) || survey.has_exited(rank)) continue;
    const RankSlot& slot = roster.slot(rank);
    const bool has_stack = slot.pid != 0 && stacks_read++ < kMostStacksRead;
    account.add({role_outside(slot.phase, answers.contains(rank)),
                 {rank},
                 "",
                 has_stack ? roster.running_stack(rank) : CodeStack()});
    if (!answers.contains(rank)) continue;
    Location last_call = answers.at(rank).history.front();
    last_call.role = role::kLastCalled;
    account.add_related(last_call);
  }

  const WaitGraph graph(answers);
  for (int rank = 0; rank < roster.size(); ++rank) {
    if (is_waiting(rank))
      account.add_waits(rank, [&](int /*own*/, const notice::Need& need) { return graph.awaited(need); });
  }
  for (int rank = 0; rank < roster.size(); ++rank) {
    if (survey.has_exited(rank)) account.add({role::kGone, {rank}});
  }
  return account.locations();
}

}  // namespace strictmpi::monitor
