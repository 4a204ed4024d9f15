#include "checks/races/history.h"

#include "runtime/errors/unchecked.h"

namespace strictmpi::checks {
namespace {

// Limits the findings for one access. An access can race with many others, which then mostly come from the same lines.
constexpr int kMaxReported = 8;

// Whether any access that would race with `earlier` on the same bytes also races with `later`.
bool subsumes(const WindowAccess& later, const WindowAccess& earlier) {
  const bool is_alike = later.effect == earlier.effect && later.source == earlier.source;
  if (is_alike && !later.is_local() && later.origin == earlier.origin) return true;
  const bool conflicts_with_all = later.effect.writes && !later.effect.is_atomic && later.source <= earlier.source;
  return (is_alike || conflicts_with_all) && precedes(earlier, later);
}

}  // namespace

AccessHistory::~AccessHistory() {
  while (!by_age_.empty()) forget(*by_age_.front());
}

void AccessHistory::add(const StridedInterval& interval, const WindowAccess& access, ConflictCheck check_conflict) {
  for_each_regular_part(interval, [&](const StridedInterval& part) { add_part(part, access, check_conflict); });
}

[[gnu::noinline]] STRICTMPI_HOT void AccessHistory::add_part(const StridedInterval& interval,
                                                             const WindowAccess& access, ConflictCheck check_conflict) {
  auto added = std::make_unique<Record>(interval, access);
  static auto& obsolete = *new std::vector<Record*>();
  obsolete.clear();
  int reported = 0;
  index_.search(interval, [&](IntervalIndex::Node& node) {
    auto& earlier = static_cast<Record&>(node);
    const std::optional<Interval> common = first_common(earlier.interval, interval);
    if (!common) return false;
    // Loads and stores are recorded late, so either access can happen before the other.
    const bool is_ordered = precedes(earlier.access, access) || precedes(access, earlier.access);
    const bool is_reported = !is_ordered && check_conflict(earlier, *added, *common);
    if (interval.covers(earlier.interval) && subsumes(access, earlier.access)) obsolete.push_back(&earlier);
    return is_reported && ++reported == kMaxReported;
  });
  for (Record* record : obsolete) forget(*record);
  if (reported == kMaxReported) note_unchecked(Unchecked::kFurtherRaces);
  if (size() == kMaxRecords) {
    note_unchecked(Unchecked::kAccessHistory);
    forget(*by_age_.front());
  }
  index_.insert(*added);
  by_age_.push_back(*added.release(), links_of);
}

void AccessHistory::visit_concurrent(const StridedInterval& interval, const WindowAccess& access,
                                     absl::FunctionRef<bool(const Record&, Interval)> visit) {
  for_each_regular_part(interval, [&](const StridedInterval& part) {
    index_.search(part, [&](IntervalIndex::Node& node) {
      const auto& earlier = static_cast<Record&>(node);
      const std::optional<Interval> common = first_common(earlier.interval, part);
      const bool is_ordered = precedes(earlier.access, access) || precedes(access, earlier.access);
      return common && !is_ordered && visit(earlier, *common);
    });
  });
}

bool AccessHistory::has_any_within(Interval memory, absl::FunctionRef<bool(const Record&)> is_wanted) {
  bool is_found = false;
  index_.search(StridedInterval::of(memory),
                [&](IntervalIndex::Node& node) { return is_found = is_wanted(static_cast<Record&>(node)); });
  return is_found;
}

void AccessHistory::forget_if(absl::FunctionRef<bool(const Record&)> is_obsolete) {
  for (Record* next = by_age_.front(); next != nullptr;) {
    Record& record = *std::exchange(next, next->links.next);
    if (is_obsolete(record)) forget(record);
  }
}

void AccessHistory::forget_within(Interval memory, absl::FunctionRef<bool(const Record&)> is_obsolete) {
  std::vector<Record*> found;
  do {
    found.clear();
    index_.search(StridedInterval::of(memory), [&](IntervalIndex::Node& node) {
      auto& record = static_cast<Record&>(node);
      if (is_obsolete(record)) found.push_back(&record);
      return false;
    });
    for (Record* record : found) forget(*record);
  } while (!found.empty());
}

void AccessHistory::forget(Record& record) {
  index_.erase(record);
  by_age_.erase(record, links_of);
  delete &record;
}

}  // namespace strictmpi::checks
