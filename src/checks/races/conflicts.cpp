#include "checks/races/conflicts.h"

#include "checks/reports/reporter.h"
#include "generated/catalogue.h"
#include "runtime/progress/introductions.h"
#include "runtime/reductions/op.h"

namespace strictmpi::checks {
namespace {

using Record = AccessHistory::Record;
using Source = WindowAccess::Source;

bool are_one_origins(const WindowAccess& one, const WindowAccess& other) {
  return !one.is_local() && !other.is_local() && one.origin == other.origin;
}

bool is_out_of_scope(const WindowAccess& one, const WindowAccess& other) {
  // Threads that race with each other are not MPI's business.
  if (one.source == Source::kLoadOrStore && other.source == Source::kLoadOrStore) return true;
  // A datatype that overlaps itself has a finding of its own.
  if (are_one_origins(one, other) && one.number == other.number) return true;
  const bool are_passive = one.epoch == EpochKind::kLock && other.epoch == EpochKind::kLock;
  return are_passive && one.origin != other.origin && one.shares_memory && other.shares_memory;
}

// What keeps two accumulates from being atomic to each other. Empty if nothing does.
std::string difference_of(const Window& window, const Record& one, const Record& other, Address common) {
  const Effect& first = one.access.effect;
  const Effect& second = other.access.effect;
  if (first.operand != second.operand) return phrase::other_basic_types();
  auto phase_of = [&](const Patch& patch) {
    return (patch.runs == 1 ? common - patch.begin : (common - patch.begin) % patch.stride) % first.operand.stride;
  };
  const bool is_pair = first.operand.shape == Operand::Shape::kPair;
  if (!is_pair && phase_of(one.patch) != phase_of(other.patch)) return phrase::shifted_elements();

  if (first.op == second.op || !first.writes || !second.writes) return "";
  const bool are_ordered = are_one_origins(one.access, other.access) &&
                           window.hints.get("accumulate_ordering").value_or("").find("waw") != std::string::npos;
  return are_ordered ? "" : phrase::other_operations(builtin_op(first.op).label(), builtin_op(second.op).label());
}

std::string missing_between(const WindowAccess& one, const WindowAccess& other) {
  const WindowAccess& remote = one.is_local() ? other : one;
  if (remote.is_local()) return phrase::no_thread_order();
  if (remote.epoch == EpochKind::kFence) return phrase::no_fence();
  if (remote.epoch == EpochKind::kStart) return phrase::no_wait();
  if (one.origin != other.origin) return phrase::no_rank_order();
  return phrase::no_flush();
}

struct Party {
  Witness call;
  int rank;
  std::string name;
};

Party party_of(const Window& window, const WindowAccess& access) {
  const Peer peer = window.comm->members()[access.origin];
  const Witness call = introduced(peer, access.site);
  const int rank = static_cast<int>(peer.index);
  return {call, rank, phrase::access_by(rank, call.located("").function())};
}

}  // namespace

bool polls_flag(const Record& load, const Record& update) {
  const bool is_load = load.access.source == Source::kLoadOrStore && !load.access.effect.writes;
  return is_load && sets_flag(update.patch, update.access) && (update.access.effect.is_atomic || load.access.may_poll);
}

[[gnu::noinline]] bool report_if_conflicting(const Window& window, const Record& earlier, const Record& later,
                                             Interval common) {
  if (!earlier.access.effect.writes && !later.access.effect.writes) return false;
  if (is_out_of_scope(earlier.access, later.access)) return false;
  if (polls_flag(earlier, later) || polls_flag(later, earlier)) return false;
  // So the finding is the same whichever arrives first.
  auto place_of = [](const WindowAccess& access) {
    return std::tuple(-static_cast<int>(access.source), access.origin);
  };
  const bool is_later_first = place_of(later.access) <= place_of(earlier.access);
  const Record& one = is_later_first ? later : earlier;
  const Record& other = is_later_first ? earlier : later;

  const bool are_atomic = one.access.effect.is_atomic && other.access.effect.is_atomic;
  const std::string difference = are_atomic ? difference_of(window, one, other, common.begin) : "";
  if (are_atomic && difference.empty()) return false;

  const Party first = party_of(window, one.access);
  const Party second = party_of(window, other.access);
  const int target = static_cast<int>(window.comm->members()[window.rank()].index);
  const std::string bytes =
      phrase::bytes_of_window(common.begin - window.base, common.end - 1 - window.base, target, window.label());
  const std::string missing = missing_between(one.access, other.access);
  Problem problem = are_atomic
                        ? Problem(problem::WindowMixedAccumulates{first.name, second.name, bytes, difference, missing})
                        : problem::WindowRace{first.name, second.name, bytes, missing};
  problem.show(one.access.effect.writes ? role::kWritten : role::kRead, first.call);
  problem.show(other.access.effect.writes ? role::kWritten : role::kRead, second.call);
  report_on({first.rank, second.rank}, std::move(problem));
  return true;
}

}  // namespace strictmpi::checks
