#include "checks/arguments/ranks.h"

#include <absl/strings/str_cat.h>
#include <absl/strings/str_join.h>

#include <algorithm>
#include <climits>

#include "checks/arguments/values.h"
#include "generated/catalogue.h"
#include "runtime/state/job.h"

namespace strictmpi::checks {
namespace {

using SpecialNames = std::initializer_list<const char*>;

// Returns text such as "0..3, MPI_PROC_NULL".
std::string describe_allowed(Count highest, SpecialNames alternatives) {
  std::vector<std::string> parts;
  if (highest >= 0) parts.push_back(highest == 0 ? "0" : absl::StrCat("0..", highest));
  parts.insert(parts.end(), alternatives.begin(), alternatives.end());
  return parts.empty() ? "-" : absl::StrJoin(parts, ", ");
}

// Formats the value as the program would have written it, since a constant in the wrong place is a common mistake.
std::string describe_rank(Count rank) {
  const Count given = rank < 0 && std::in_range<int>(rank) ? spelling.rank(static_cast<int>(rank)) : rank;
  if (rank == kAnySource) return absl::StrCat(given, " (MPI_ANY_SOURCE)");
  if (rank == kProcNull) return absl::StrCat(given, " (MPI_PROC_NULL)");
  if (rank == kRoot) return absl::StrCat(given, " (MPI_ROOT)");
  if (rank == kUndefined) return absl::StrCat(given, " (MPI_UNDEFINED)");
  return absl::StrCat(given);
}

[[noreturn]] STRICTMPI_RARE void refuse_rank(Count rank, const RankOwner& owner, Name name, SpecialNames alternatives,
                                             ErrorClass error_class) {
  refuse(problem::RankOutOfRange{
      .error_class = error_class,
      .parameter = name.text(),
      .value = describe_rank(rank),
      .owner = owner.is_remote ? phrase::remote_group_of(owner.object.label()) : owner.object.label(),
      .size = owner.members.size(),
      .allowed = describe_allowed(owner.members.size() - 1, alternatives)});
}

int member(Count rank, const RankOwner& owner, Name name, SpecialNames alternatives = {},
           ErrorClass error_class = ErrorClass::kRank) {
  if (rank < 0 || rank >= owner.members.size()) refuse_rank(rank, owner, name, alternatives, error_class);
  return static_cast<int>(rank);
}

// Remembers which element of an array named each rank.
class Mentions {
 public:
  Mentions(const RankOwner& owner, Name name) : first_(owner.members.size(), -1), name_(name) {}

  void add(int rank, Count index) {
    if (const Count first = std::exchange(first_[rank], index); first >= 0) {
      refuse(problem::RankRepeated{.parameter = name_[index].text(), .rank = rank, .first = name_[first].text()});
    }
  }

 private:
  Counts first_;
  Name name_;
};

}  // namespace

int root(int rank, const RankOwner& owner, Name name) {
  if (!owner.is_remote) return member(rank, owner, name, {}, ErrorClass::kRoot);
  if (rank == kRoot || rank == kProcNull) return rank;
  return member(rank, owner, name, {"MPI_ROOT", "MPI_PROC_NULL"}, ErrorClass::kRoot);
}

int rank(int rank, const RankOwner& owner, Name name) {
  return member(rank, owner, name);
}

Ranks ranks(Ranks ranks, const RankOwner& owner, Name name) {
  for (Count index = 0; index < std::ssize(ranks); ++index) member(ranks[index], owner, name[index]);
  return ranks;
}

int rank_or_proc_null(int rank, const RankOwner& owner, Name name) {
  return rank == kProcNull ? rank : member(rank, owner, name, {"MPI_PROC_NULL"});
}

int source(int rank, const RankOwner& owner, Name name) {
  if (rank == kProcNull || rank == kAnySource) return rank;
  return member(rank, owner, name, {"MPI_ANY_SOURCE", "MPI_PROC_NULL"});
}

Ranks ranks_or_proc_null(Ranks ranks, const RankOwner& owner, Name name) {
  for (Count index = 0; index < std::ssize(ranks); ++index) rank_or_proc_null(ranks[index], owner, name[index]);
  return ranks;
}

Ranks distinct_ranks(Ranks ranks, const RankOwner& owner, Name name) {
  Mentions mentions(owner, name);
  for (Count index = 0; index < std::ssize(ranks); ++index)
    mentions.add(member(ranks[index], owner, name[index]), index);
  return ranks;
}

Ranks rank_ranges(std::span<const int[3]> ranges, const RankOwner& owner, Name name) {
  Mentions mentions(owner, name);
  Ranks ranks;
  for (Count index = 0; index < std::ssize(ranges); ++index) {
    const auto [first, last, stride] = ranges[index];
    member(first, owner, name[index][0]);
    if (stride == 0 || (stride > 0 ? first > last : first < last)) {
      refuse(problem::RankBadRange{.parameter = name[index].text(), .first = first, .last = last, .stride = stride});
    }
    // Only the ranks that are reached must exist, and `last` need not be reached.
    for (Count rank = first; stride > 0 ? rank <= last : rank >= last; rank += stride) {
      ranks.push_back(member(rank, owner, name[index]));
      mentions.add(ranks.back(), index);
    }
  }
  return ranks;
}

const Members& subset(const Group& group, const RankOwner& owner, Name name) {
  for (int rank = 0; rank < group.members.size(); ++rank) {
    if (owner.members.contains(group.members[rank])) continue;
    refuse(problem::GroupNotSubset{.rank = rank, .parameter = name.text(), .owner = owner.object.label()});
  }
  return group.members;
}

const Members& subset(const Group& group, const Comm& comm, Name name) {
  return subset(group, RankOwner(comm, comm.members()), name);
}

void includes_caller(const Group& group, Name name) {
  if (!group.members.contains(job().self)) refuse(problem::GroupWithoutCaller{name.text(), group.made()});
}

void refuse_tag(int value, bool may_be_any, Name name) {
  const std::string allowed =
      may_be_any ? describe_allowed(kTagUpperBound, {"MPI_ANY_TAG"}) : describe_allowed(kTagUpperBound, {});
  refuse(problem::TagOutOfRange{.parameter = name.text(),
                                .value = absl::StrCat(spelling.tag(value), value == kAnyTag ? " (MPI_ANY_TAG)" : ""),
                                .allowed = allowed});
}

int color(int value, Name name) {
  if (value >= 0 || value == kUndefined) return value;
  refuse_constant(absl::StrCat(value), describe_allowed(INT_MAX, {"MPI_UNDEFINED"}), name, ErrorClass::kArg);
}

}  // namespace strictmpi::checks
