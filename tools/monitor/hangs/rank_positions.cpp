#include "monitor/hangs/rank_positions.h"

#include "generated/catalogue.h"
#include "monitor/hangs/wait_summary.h"

namespace strictmpi::monitor {
namespace {

// Reading a stack takes some milliseconds.
constexpr int kMostStacksRead = 64;

const char* role_outside(Phase phase, bool has_answered) {
  if (phase == Phase::kStarting) return role::kBeforeInit;
  if (phase == Phase::kFinalized) return role::kAfterFinalize;
  return has_answered ? role::kOutside : role::kSilent;
}

struct RankPositions {
  SharedWaitStates answers;
  // A location for each rank that is not waiting and has not exited.
  std::vector<Location> outside = {};
  RankSet waiting = {};
  RankSet exited = {};
};

std::vector<SourceLocation> summarize(const RankPositions& positions, Symbolizer& symbolizer) {
  const WaitStates& answers = *positions.answers;
  WaitSummary summary(answers, symbolizer);
  // Ranks outside MPI come first, since the others are probably waiting for them.
  for (const Location& location : positions.outside) {
    summary.add(location);
    const int rank = location.ranks.lowest();
    if (!answers.contains(rank)) continue;
    Location last_call = answers.at(rank).history.front();
    last_call.role = role::kLastCalled;
    summary.add_related(last_call);
  }

  const WaitGraph graph(answers);
  for (const int rank : positions.waiting.list()) {
    summary.add_waits(rank, [&](int /*own*/, const protocol::WaitForEdge& edge) { return graph.awaited(edge); });
  }
  for (const int rank : positions.exited.list()) summary.add({role::kGone, {rank}});
  return summary.locations();
}

}  // namespace

LocationsMaker locate_all_ranks(const SharedWaitStates& answers, const Snapshot& snapshot, RankAccess& rank_access,
                                Stacks stacks) {
  RankPositions positions{answers};
  int stacks_read = 0;
  for (int rank = 0; rank < rank_access.size(); ++rank) {
    const bool has_answered = answers->contains(rank);
    const bool is_waiting = has_answered && !answers->at(rank).waits.empty();
    if (is_waiting) positions.waiting.add(rank);
    if (snapshot.has_exited(rank)) positions.exited.add(rank);
    if (is_waiting || snapshot.has_exited(rank)) continue;
    const RankSlot& slot = rank_access.slot(rank);
    const bool has_stack = stacks == Stacks::kRead && slot.pid != 0 && stacks_read++ < kMostStacksRead;
    CodeStack stack = has_answered ? answers->at(rank).python_stack : CodeStack();
    if (stack.empty() && has_stack) stack = rank_access.running_stack(rank);
    positions.outside.push_back({role_outside(slot.phase, has_answered), {rank}, "", stack});
  }
  return [positions](Symbolizer& symbolizer) { return summarize(positions, symbolizer); };
}

}  // namespace strictmpi::monitor
