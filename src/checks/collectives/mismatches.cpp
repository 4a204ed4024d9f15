#include "checks/collectives/mismatches.h"

#include <absl/strings/str_join.h>

#include "checks/collectives/fingerprint.h"
#include "checks/collectives/rank_groups.h"
#include "checks/collectives/transfers.h"
#include "checks/common/pedantic.h"
#include "generated/catalogue.h"
#include "runtime/state/job.h"

namespace strictmpi::checks {
namespace {

using AllDetails = std::vector<CallDetails>;

// Reports a `Mismatch` if `group_key_of` differs between the ranks.
template <class Mismatch>
std::optional<Problem> check_alike(const AllDetails& all_details, auto group_key_of, auto describe) {
  const RankGroups groups(all_details,
                          [&](const CallDetails& each) { return absl::StrCat(std::invoke(group_key_of, each)); });
  if (!groups.disagree()) return std::nullopt;
  return groups.report(Mismatch{groups.summary(describe)});
}

std::string called(const RankSet& ranks, const CallDetails& details) {
  return phrase::ranks_called(ranks, details.call.function());
}

std::string gave_root(const RankSet& ranks, const CallDetails& details) {
  return phrase::ranks_gave(ranks, details.given_root);
}

std::string gave_op(const RankSet& ranks, const CallDetails& details) {
  return phrase::ranks_gave(ranks, details.op);
}

std::string gave_buffer(const RankSet& ranks, const CallDetails& details) {
  return phrase::ranks_gave(ranks, details.is_in_place ? "MPI_IN_PLACE" : phrase::a_buffer());
}

std::string gave_claim(const RankSet& ranks, const CallDetails& details) {
  return phrase::ranks_gave(ranks, details.claimed);
}

std::optional<Problem> check_claims(const AllDetails& all_details, const ComparedArguments& own) {
  const RankGroups groups(all_details, [](const CallDetails& each) { return absl::StrCat(each.claim); });
  if (!groups.disagree()) return std::nullopt;
  return groups.report(own.mismatch(groups.summary(gave_claim)));
}

bool is_idle(const CallDetails& details) {
  return details.root == kProcNull;
}

bool agree_on_remote_root(const AllDetails& all_details) {
  const auto root = std::ranges::find_if(all_details, [](const CallDetails& each) { return each.root == each.place; });
  return root != all_details.end() && std::ranges::all_of(all_details, [&](const CallDetails& each) {
           const bool should_idle = each.is_in_first_group == root->is_in_first_group && each.place != root->place;
           return each.root == (should_idle ? kProcNull : root->place);
         });
}

std::optional<Problem> check_roots(const AllDetails& all_details, const CollectiveArguments& own) {
  if (!own.has_remote_root) return check_alike<problem::CollectiveRoot>(all_details, &CallDetails::root, gave_root);
  if (agree_on_remote_root(all_details)) return std::nullopt;
  const RankGroups groups(
      all_details, [](const CallDetails& each) { return absl::StrCat(each.is_in_first_group, each.given_root); });
  return groups.report(problem::CollectiveRemoteRoot{groups.summary(gave_root)});
}

Problem report_pair(const AllDetails& all_details, int first, int second, Problem problem) {
  const RankGroups groups(all_details, [&](const CallDetails& each) {
    return each.place == first || each.place == second ? RankGroups::GroupKey(absl::StrCat(each.place)) : std::nullopt;
  });
  return groups.report(std::move(problem));
}

std::optional<Problem> check_edges(const AllDetails& all_details) {
  for (const CallDetails& own : all_details) {
    for (const auto [peer, turn] : own.sent.edges) {
      if (all_details[peer].received.along({own.place, turn})) continue;
      return report_pair(all_details, own.place, peer,
                         problem::TopologyOneSided{own.rank(), all_details[peer].rank(), own.rank()});
    }
    for (const auto [peer, turn] : own.received.edges) {
      if (all_details[peer].sent.along({own.place, turn})) continue;
      return report_pair(all_details, own.place, peer,
                         problem::TopologyOneSided{all_details[peer].rank(), own.rank(), own.rank()});
    }
  }
  return std::nullopt;
}

void check_setting(const AllDetails& all_details, const char* parameter) {
  const RankGroups groups(all_details, [](const CallDetails& each) {
    return each.setting == kUndefined ? std::nullopt : RankGroups::GroupKey(absl::StrCat(each.setting));
  });
  if (groups.disagree()) groups.report(problem::CollectiveArgument{parameter});
}

// Two functions are known to differ only if they lie in the same build of one file.
void check_user_operations(const AllDetails& all_details) {
  const CodeAddress& first = all_details.front().function;
  const bool are_comparable = std::ranges::all_of(all_details, [&](const CallDetails& each) {
    return !first.module.empty() && each.function.module == first.module && each.function.version == first.version;
  });
  auto describe = [&](const RankSet& ranks, const CallDetails& details) {
    const std::string function =
        are_comparable ? phrase::function_at(hexadecimal(details.function.offset)) : details.op;
    return phrase::ranks_gave(ranks, details.is_commutative ? phrase::commutative(function) : function);
  };
  auto key_of = [&](const CallDetails& each) {
    return absl::StrCat(each.is_commutative, " ", are_comparable ? each.function.offset : 0);
  };
  check_alike<problem::OpDiffers>(all_details, key_of, describe);
}

// Data of the same type signature can still be cut into elements of different sizes.
void check_operands(AllDetails all_details) {
  std::erase_if(all_details, [](const CallDetails& each) { return each.operand_bytes == 0; });
  auto describe = [](const RankSet& ranks, const CallDetails& details) {
    return phrase::ranks_gave(ranks, phrase::elements_of_size(details.operand_bytes));
  };
  if (!all_details.empty()) check_alike<problem::OpOperands>(all_details, &CallDetails::operand_bytes, describe);
}

void check_order_of_starts(AllDetails all_details, const Comm& comm) {
  for (CallDetails& details : all_details) details.call = details.start;
  const RankGroups groups(all_details, [](const CallDetails& each) {
    return each.position == 0 ? std::nullopt : RankGroups::GroupKey(absl::StrCat(each.position));
  });
  if (!groups.disagree()) return;
  Problem problem = problem::InfoAssertion{
      all_details.front().start.function(), "mpi_assert_strict_persistent_collective_ordering", comm.label(), {}};
  problem.places.clear();
  groups.report(std::move(problem));
}

std::optional<Problem> check_groups(const AllDetails& all_details) {
  for (const CallDetails& details : all_details) {
    const Ranks& group = details.group;
    const auto own = std::ranges::find(group, details.place);
    if (own == group.end()) continue;
    const int next = std::next(own) == group.end() ? group.front() : *std::next(own);
    if (all_details[next].group == group) continue;
    const RankGroups groups(all_details, [&](const CallDetails& each) {
      return std::ranges::count(group, each.place) > 0 ? RankGroups::GroupKey(absl::StrJoin(each.group, " "))
                                                       : std::nullopt;
    });
    return groups.report(problem::CollectiveGroup{details.rank(), all_details[next].rank()});
  }
  return std::nullopt;
}

std::optional<Problem> check_feasible(const AllDetails& all_details, const CollectiveArguments& own) {
  std::optional<Problem> problem =
      check_alike<problem::CollectiveMismatch>(all_details, &CallDetails::operation, called);
  if (!problem) problem = check_roots(all_details, own);
  if (!problem) problem = check_groups(all_details);
  if (!problem) problem = check_edges(all_details);
  if (!problem && own.claim && own.claim->refuses_on_mismatch) problem = check_claims(all_details, *own.claim);
  return problem;
}

}  // namespace

Verdict report_collective_mismatches(const CollectiveArguments& own, const std::vector<std::string>& encoded) {
  AllDetails all_details;
  std::ranges::transform(encoded, std::back_inserter(all_details), decode_call_details);
  for (CallDetails& details : all_details) {
    if (!is_in_own_job(own.comm.whole()[details.place])) details.call.notes.push_back(phrase::in_other_job());
  }
  if (std::optional<Problem> problem = check_feasible(all_details, own)) return {std::move(problem), true};

  check_alike<problem::CollectiveNonblocking>(all_details, &CallDetails::form, called);
  auto has_offset = [](const CallDetails& each) { return takes_file_offset(each.call.function()); };
  if (is_pedantic) check_alike<problem::FileOtherAccess>(all_details, has_offset, called);
  AllDetails active = all_details;
  std::erase_if(active, is_idle);
  if (!check_alike<problem::CollectiveOp>(active, &CallDetails::op, gave_op) && !active.empty())
    check_user_operations(active);
  if (own.comm.ordered_by) check_order_of_starts(all_details, *own.comm.ordered_by);
  check_alike<problem::CollectiveInPlace>(all_details, &CallDetails::is_in_place, gave_buffer);
  check_setting(all_details, own.setting.parameter);
  std::optional<Problem> problem = check_transfers(all_details);
  if (!problem && own.claim) check_claims(all_details, *own.claim);
  if (!problem) check_operands(active);
  return {std::move(problem)};
}

}  // namespace strictmpi::checks
