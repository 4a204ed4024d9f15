// Ranges and sets of ranks.
#pragma once

#include <initializer_list>
#include <string>
#include <utility>

#include "runtime/base/types.h"

namespace strictmpi {

// The ranks from `begin` up to, but not including, `end`.
struct RankRange {
  int begin = 0;
  int end = 0;

  static RankRange only(int rank) { return rank == kProcNull ? RankRange{} : RankRange{rank, rank + 1}; }
  int size() const { return end - begin; }
  bool contains(int rank) const { return begin <= rank && rank < end; }
  // NOLINTNEXTLINE(modernize-use-nullptr): clang-tidy misreads the comparison with 0 that the compiler generates
  friend auto operator<=>(RankRange, RankRange) = default;
};

// A set of the job's ranks. It is stored as runs, since most sets hold all ranks or nearly all.
struct RankSet {
  RankSet() = default;
  RankSet(std::initializer_list<int> ranks);

  void add(int rank) { add(RankRange::only(rank)); }
  void add(RankRange range);
  void add(const RankSet& other);

  bool empty() const { return runs.empty(); }
  int size() const;
  int lowest() const { return runs.front().begin; }
  bool contains(int rank) const;
  Ranks list() const;
  // "rank 3", or "ranks 0, 2-5"
  std::string text() const;

  // NOLINTNEXTLINE(modernize-use-nullptr): clang-tidy misreads the comparison with 0 that the compiler generates
  friend auto operator<=>(const RankSet&, const RankSet&) = default;

  // The runs are sorted, and neither overlap nor touch.
  std::vector<RankRange> runs;
};

}  // namespace strictmpi
