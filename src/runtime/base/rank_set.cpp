#include "runtime/base/rank_set.h"

#include <absl/strings/str_cat.h>

#include <algorithm>

namespace strictmpi {

RankSet::RankSet(std::initializer_list<int> ranks) {
  for (const int rank : ranks) add(rank);
}

void RankSet::add(RankRange range) {
  if (range.begin >= range.end) return;
  const auto first = std::ranges::lower_bound(runs, range.begin, {}, &RankRange::end);
  const auto after_last = std::ranges::upper_bound(runs, range.end, {}, &RankRange::begin);
  if (first != after_last)
    range = {std::min(range.begin, first->begin), std::max(range.end, std::prev(after_last)->end)};
  runs.insert(runs.erase(first, after_last), range);
}

void RankSet::add(const RankSet& other) {
  for (const RankRange run : other.runs) add(run);
}

int RankSet::size() const {
  int size = 0;
  for (const RankRange run : runs) size += run.size();
  return size;
}

bool RankSet::contains(int rank) const {
  const auto run = std::ranges::upper_bound(runs, rank, {}, &RankRange::end);
  return run != runs.end() && run->contains(rank);
}

Ranks RankSet::list() const {
  Ranks ranks;
  for (const RankRange run : runs) {
    for (int rank = run.begin; rank < run.end; ++rank) ranks.push_back(rank);
  }
  return ranks;
}

std::string RankSet::text() const {
  std::string text = size() == 1 ? "rank" : "ranks";
  for (const RankRange& run : runs) {
    absl::StrAppend(&text, &run == &runs.front() ? " " : ", ", run.begin);
    if (run.size() > 1) absl::StrAppend(&text, "-", run.end - 1);
  }
  return text;
}

}  // namespace strictmpi
