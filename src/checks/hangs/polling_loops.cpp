#include "checks/hangs/polling_loops.h"

#include <set>

#include "checks/hangs/loop_simulation.h"
#include "checks/hangs/wait_state.h"
#include "generated/catalogue.h"
#include "runtime/base/hash_tables.h"
#include "runtime/config/timeouts.h"
#include "runtime/errors/unchecked.h"
#include "runtime/progress/engine.h"
#include "runtime/state/job.h"
#include "runtime/windows/window.h"

namespace strictmpi::checks {
namespace {

struct LoopProof {
  Activity activity;
  // The real polls that have yet to be seen failing.
  Count polls_left = 0;
  std::uint64_t version = 0;
  protocol::Wait wait = {};
  std::set<std::vector<std::tuple<EdgeKind, std::vector<int>, std::uint64_t, Count>>> alternatives = {};
};

struct PollingLoops {
  std::optional<LoopProof> proof;
  // Copying the process is costly. So for tests that a buffered send completes, a site is given up after its first
  // failure, and such sends stay held while the proofs have had more than their share of the time.
  HashSet<StackId> unproved_tests;
  Clock::time_point first_proof = Clock::now();
  Clock::duration time_for_proofs = {};
};

void add_alternatives(LoopProof& proof, const Wait& poll) {
  protocol::Wait described = describe_wait(poll, Detail::kWithCalls);
  if (proof.wait.call.call.empty()) proof.wait.call = std::move(described.call);
  for (std::vector<protocol::WaitForEdge>& alternative : described.alternatives) {
    decltype(proof.alternatives)::value_type key;
    for (const protocol::WaitForEdge& edge : alternative)
      key.emplace_back(edge.kind, edge.ranks.list(), edge.context, edge.tag);
    if (proof.alternatives.insert(std::move(key)).second) proof.wait.alternatives.push_back(std::move(alternative));
  }
}

// Any rank could end the loop by a put to memory that the loop reads.
void add_alternative_for_windows(protocol::Wait& wait) {
  if (all_windows().empty()) return;
  protocol::WaitForEdge& edge = wait.alternatives.emplace_back().emplace_back();
  edge.kind = EdgeKind::kRemoteAccess;
  edge.ranks.add(RankRange{0, job_memory().size()});
}

}  // namespace

Activity current_activity() {
  return {engine().changes() + engine().outbox().packets_to_all(), engine().successful_polls()};
}

void begin_loop_proof() {
  auto& proof = singleton<PollingLoops>().proof;
  if (proof && proof->activity == current_activity()) return;
  if (job().has_dynamic_connections && !all_windows().empty()) return;
  const auto [is_copy, loop] = simulate_loop();
  if (!loop) return;
  proof = LoopProof{current_activity(), loop->polls};
  engine().reports_every_poll = true;
}

bool continue_loop_proof(const Wait& poll) {
  auto& proof = singleton<PollingLoops>().proof;
  if (proof && proof->activity != current_activity()) proof.reset();
  engine().reports_every_poll = proof && proof->polls_left > 0;
  if (!engine().reports_every_poll) return false;
  add_alternatives(*proof, poll);
  if (--proof->polls_left > 0) return false;

  proof->version = call_history.calls() + engine().waits_begun();
  proof->wait.call.role = role::kPolled;
  proof->wait.call.notes.push_back(phrase::endless_loop());
  add_alternative_for_windows(proof->wait);
  return true;
}

void forget_loop_proof() {
  singleton<PollingLoops>().proof.reset();
}

const protocol::Wait* endless_loop() {
  const auto& proof = singleton<PollingLoops>().proof;
  return proof && proof->polls_left == 0 && proof->activity == current_activity() ? &proof->wait : nullptr;
}

std::uint64_t version_of_endless_loop() {
  return singleton<PollingLoops>().proof.value().version;
}

bool has_time_for_loop_proof() {
  constexpr int kRunToProofRatio = 10;
  const auto& loops = singleton<PollingLoops>();
  const Clock::duration excess = loops.time_for_proofs - timeout::kFirstLoopProofs;
  return excess < Clock::duration() || excess * kRunToProofRatio < Clock::now() - loops.first_proof;
}

Observer::Loop examine_test_loop() {
  using enum Observer::Loop;
  auto& loops = singleton<PollingLoops>();
  const StackId site = current_call().site.stack;
  if (all_windows().empty() && !loops.unproved_tests.contains(site)) {
    const Clock::time_point start = Clock::now();
    const auto [is_copy, loop] = simulate_loop();
    if (is_copy) return kBeingSimulated;
    loops.time_for_proofs += Clock::now() - start;
    if (loop && loop->repeats_current_call) return kEndless;
    loops.unproved_tests.insert(site);
  }
  note_unchecked(Unchecked::kPolledSends);
  return kUnproved;
}

}  // namespace strictmpi::checks
