#include "runtime/datatypes/overlap.h"

#include <algorithm>
#include <cstdlib>

#include "runtime/datatypes/runs.h"
#include "runtime/errors/unchecked.h"

namespace strictmpi {
namespace {

// Returns how many leading elements have to be searched. Elements that are further apart than their data is long cannot
// overlap, and all pairs at the same distance are alike.
Count elements_that_can_overlap(const Layout& layout, Count count) {
  return std::min(count, (layout.data().length() - 1) / std::abs(layout.extent()) + 1);
}

}  // namespace

std::vector<Interval> sorted_leading_runs(const Layout& layout, Count count) {
  std::vector<Interval> runs;
  const Count bytes = count * layout.size();
  Count done = 0;
  // A step yields at most one run for each of its bytes.
  for (int steps = 0; done < bytes && std::ssize(runs) < kMaxOverlapRuns && steps < kMaxOverlapRuns; ++steps) {
    const Count step = std::min(bytes - done, kMaxOverlapRuns);
    for_each_run(layout, 0, done, step, [&](Address start, Count length) { runs.push_back({start, start + length}); });
    done += step;
  }
  if (done < bytes) note_unchecked(Unchecked::kLongDatatypes);
  std::ranges::sort(runs, {}, &Interval::begin);
  return runs;
}

[[gnu::noinline]] std::optional<Count> find_overlap(const Layout& layout, Count count) {
  if (count <= layout.disjoint_up_to || layout.size() == 0) return std::nullopt;
  if (count > 1 && layout.extent() == 0) return layout.data().begin;

  const Count candidates = count == 1 ? 1 : elements_that_can_overlap(layout, count);
  if (candidates > 1 || !layout.is_plainly_disjoint()) {
    const std::vector<Interval> runs = sorted_leading_runs(layout, candidates);
    auto pair = std::ranges::adjacent_find(runs, [](Interval first, Interval next) { return next.begin < first.end; });
    if (pair != runs.end()) return std::next(pair)->begin;
  }
  layout.disjoint_up_to = candidates < count ? INT64_MAX : count;
  return std::nullopt;
}

}  // namespace strictmpi
