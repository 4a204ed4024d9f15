#include "checks/races/history.h"

namespace strictmpi::checks {
namespace {

// An access can race with a heap of others, which then mostly come from the same lines.
constexpr int kMostTold = 8;
// Any two runs have a stride, and the index is slow for patches that each have their own.
constexpr Count kFewestRegularRuns = 4;

// Whatever would race with the earlier access to its bytes also races with the later one.
bool stands_for(const WindowAccess& later, const WindowAccess& earlier) {
  const bool is_alike = later.effect == earlier.effect && later.source == earlier.source;
  if (is_alike && !later.is_local() && later.origin == earlier.origin) return true;
  const bool conflicts_with_all = later.effect.writes && !later.effect.is_atomic && later.source <= earlier.source;
  return (is_alike || conflicts_with_all) && precedes(earlier, later);
}

}  // namespace

AccessHistory::~AccessHistory() {
  while (!by_age_.empty()) forget(*by_age_.front());
}

[[gnu::noinline]] STRICTMPI_HOT void AccessHistory::add(const Patch& patch, const WindowAccess& access, Judge judge) {
  if (patch.runs > 1 && patch.runs < kFewestRegularRuns) {
    for (Count index = 0; index < patch.runs; ++index) add(Patch::of(patch.run(index)), access, judge);
    return;
  }
  auto added = std::make_unique<Record>(patch, access);
  static auto& obsolete = *new std::vector<Record*>();
  obsolete.clear();
  int told = 0;
  index_.search(patch, [&](PatchIndex::Node& node) {
    auto& earlier = static_cast<Record&>(node);
    const std::optional<Interval> common = first_common(earlier.patch, patch);
    if (!common) return false;
    // Loads and stores are added late, so either can be the first.
    const bool is_ordered = precedes(earlier.access, access) || precedes(access, earlier.access);
    const bool is_told = !is_ordered && judge(earlier, *added, *common);
    if (patch.covers(earlier.patch) && stands_for(access, earlier.access)) obsolete.push_back(&earlier);
    return is_told && ++told == kMostTold;
  });
  for (Record* record : obsolete) forget(*record);
  if (size() == kMostRecords) forget(*by_age_.front());
  index_.insert(*added);
  by_age_.push_back(*added.release(), links_of);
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
    index_.search(Patch::of(memory), [&](PatchIndex::Node& node) {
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
