#include "checks/races/conflicts.h"

#include "checks/reports/reporter.h"
#include "generated/catalogue.h"
#include "runtime/clocks/logical_thread.h"
#include "runtime/progress/remote_sites.h"
#include "runtime/reductions/op.h"

namespace strictmpi::checks {
namespace {

using Record = AccessHistory::Record;
using Source = WindowAccess::Source;

bool have_same_origin(const WindowAccess& one, const WindowAccess& other) {
  return !one.is_local() && !other.is_local() && one.origin == other.origin;
}

// Another rank's loads and stores are compared only with loads, stores and buffers. Two volatile stores set a flag.
bool is_out_of_scope(const Window& window, const WindowAccess& one, const WindowAccess& other) {
  auto is_other_ranks = [&](const WindowAccess& access) { return access.is_local() && access.origin != window.rank(); };
  if (is_other_ranks(one) || is_other_ranks(other)) {
    auto is_compared = [](const WindowAccess& access) {
      return access.is_local() && !access.may_poll_other_ranks && !access.stores_flag;
    };
    return one.origin == other.origin || !is_compared(one) || !is_compared(other) || has_mapped_shared_memory;
  }
  // A race between two threads' loads and stores is not an MPI error.
  if (one.source == Source::kLoadOrStore && other.source == Source::kLoadOrStore) return true;
  // A datatype that overlaps itself has a finding of its own.
  if (have_same_origin(one, other) && one.number == other.number) return true;
  const bool are_passive = one.epoch == EpochKind::kLock && other.epoch == EpochKind::kLock;
  return are_passive && one.origin != other.origin && one.shares_memory && other.shares_memory;
}

// The standard lets a rank poll a word that its owner stores, in a passive-target epoch.
bool fetches_flag(const WindowAccess& fetch, const WindowAccess& store) {
  return store.stores_flag && !fetch.is_local() && !fetch.effect.writes && fetch.epoch == EpochKind::kLock;
}

// Whether `first` can complete without the rank of `second` taking part, and that rank may have learned of the
// completion outside MPI.
bool may_precede_unseen(const WindowAccess& first, const WindowAccess& second) {
  const bool is_second_passive = !second.is_local() && second.epoch == EpochKind::kLock;
  const bool completes_apart =
      first.is_local() || first.epoch == EpochKind::kLock || (first.epoch == EpochKind::kStart && is_second_passive);
  return first.origin != second.origin && completes_apart && has_outside_input_since(first.clock, second.clock);
}

// Describes what keeps two accumulates from being atomic with respect to each other. Returns an empty string if nothing
// does.
std::string difference_of(const Window& window, const Record& one, const Record& other, Address common) {
  const Effect& first = one.access.effect;
  const Effect& second = other.access.effect;
  if (first.operand != second.operand) return phrase::other_basic_types();
  auto phase_of = [&](const StridedInterval& interval) {
    return (interval.runs == 1 ? common - interval.begin : (common - interval.begin) % interval.stride) %
           first.operand.stride;
  };
  const bool is_pair = first.operand.shape == Operand::Shape::kPair;
  if (!is_pair && phase_of(one.interval) != phase_of(other.interval)) return phrase::shifted_elements();

  if (first.op == second.op) return "";
  if ((!first.writes || !second.writes) && window.hints.get("accumulate_ops") != "same_op") return "";
  const bool are_ordered = have_same_origin(one.access, other.access) &&
                           window.hints.get("accumulate_ordering").value_or("").find("waw") != std::string::npos;
  return are_ordered ? "" : phrase::other_operations(builtin_op(first.op).label(), builtin_op(second.op).label());
}

std::string missing_between(const WindowAccess& one, const WindowAccess& other) {
  const WindowAccess& remote = one.is_local() ? other : one;
  if (remote.is_local()) return one.origin == other.origin ? phrase::no_thread_order() : phrase::no_order_of_stores();
  if (remote.epoch == EpochKind::kFence) return phrase::no_fence();
  if (remote.epoch == EpochKind::kStart) return phrase::no_wait();
  if (one.origin != other.origin) return phrase::no_rank_order();
  return phrase::no_flush();
}

struct DescribedAccess {
  ShownCall call;
  int rank;
  std::string name;
};

DescribedAccess describe_access(const Window& window, const WindowAccess& access) {
  const Peer peer = window.comm->members()[access.origin];
  const ShownCall call = remote_site(peer, access.site);
  const int rank = static_cast<int>(peer.index);
  return {call, rank, phrase::access_by(rank, call.located("").function())};
}

std::string describe_bytes(const Window& window, Interval bytes) {
  const int target = static_cast<int>(window.comm->members()[window.rank()].index);
  return phrase::bytes_of_window(bytes.begin - window.base, bytes.end - 1 - window.base, target, window.label());
}

}  // namespace

bool polls_flag(const Record& load, const Record& update) {
  const bool is_load = load.access.source == Source::kLoadOrStore && !load.access.effect.writes;
  return is_load && sets_flag(update.interval, update.access) &&
         (update.access.effect.is_atomic || load.access.may_poll);
}

[[gnu::noinline]] bool report_if_conflicting(const Window& window, const Record& earlier, const Record& later,
                                             Interval common) {
  if (!earlier.access.effect.writes && !later.access.effect.writes) return false;
  if (is_out_of_scope(window, earlier.access, later.access)) return false;
  // Accesses that reach into several ranks' parts are checked by each, and reported by the first.
  if (window.flavor == Flavor::kShared && earlier.access.is_local() && later.access.is_local() &&
      earlier.access.origin != later.access.origin && common.begin < window.base)
    return false;
  if (polls_flag(earlier, later) || polls_flag(later, earlier)) return false;
  if (fetches_flag(earlier.access, later.access) || fetches_flag(later.access, earlier.access)) return false;
  if (may_precede_unseen(earlier.access, later.access) || may_precede_unseen(later.access, earlier.access))
    return false;
  if (may_be_widened_load(std::max(earlier.access.load_bytes, later.access.load_bytes), common.length())) return false;
  // Sort the two accesses, so that the finding is the same whichever arrives first.
  auto place_of = [](const WindowAccess& access) {
    return std::tuple(-static_cast<int>(access.source), access.origin);
  };
  const bool is_later_first = place_of(later.access) <= place_of(earlier.access);
  const Record& one = is_later_first ? later : earlier;
  const Record& other = is_later_first ? earlier : later;

  const bool are_atomic = one.access.effect.is_atomic && other.access.effect.is_atomic;
  const std::string difference = are_atomic ? difference_of(window, one, other, common.begin) : "";
  if (are_atomic && difference.empty()) return false;

  const DescribedAccess first = describe_access(window, one.access);
  const DescribedAccess second = describe_access(window, other.access);
  const std::string bytes = describe_bytes(window, common);
  const std::string missing = missing_between(one.access, other.access);
  Problem problem = are_atomic
                        ? Problem(problem::WindowMixedAccumulates{first.name, second.name, bytes, difference, missing})
                        : problem::WindowRace{first.name, second.name, bytes, missing};
  problem.show(one.access.effect.writes ? role::kWritten : role::kRead, first.call);
  problem.show(other.access.effect.writes ? role::kWritten : role::kRead, second.call);
  report_on({first.rank, second.rank}, std::move(problem));
  return true;
}

bool report_if_conflicting(AccessThrough one, AccessThrough other, Interval common) {
  if (one.window->number > other.window->number) std::swap(one, other);
  const WindowAccess& first = *one.access;
  const WindowAccess& second = *other.access;
  if (first.is_local() || second.is_local() || (!first.effect.writes && !second.effect.writes)) return false;
  const bool have_one_origin =
      one.window->comm->members()[first.origin] == other.window->comm->members()[second.origin];
  const bool may_be_ordered_unseen = (first.shares_memory && second.shares_memory) ||
                                     has_outside_input_since(first.clock, second.clock) ||
                                     has_outside_input_since(second.clock, first.clock);
  if (!have_one_origin && may_be_ordered_unseen) return false;

  const Window& window = *one.window;
  const DescribedAccess described[] = {describe_access(window, first), describe_access(*other.window, second)};
  Problem problem = problem::WindowOverlapping{described[0].name, described[1].name, describe_bytes(window, common)};
  problem.show(first.effect.writes ? role::kWritten : role::kRead, described[0].call);
  problem.show(second.effect.writes ? role::kWritten : role::kRead, described[1].call);
  report_on({described[0].rank, described[1].rank}, std::move(problem));
  return true;
}

}  // namespace strictmpi::checks
