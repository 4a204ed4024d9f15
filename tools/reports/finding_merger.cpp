#include "reports/finding_merger.h"

#include "reports/causes.h"

namespace strictmpi::reports {
namespace {

// Two ranks can see the same two calls in either order, as with a race.
bool is_shown_before(const Finding& one, const Finding& other) {
  if (one.ranks.lowest() != other.ranks.lowest()) return one.ranks.lowest() < other.ranks.lowest();
  return one.locations.size() > 1 && causes_of(one).empty() &&
         place_key(one.locations.front()) < place_key(other.locations.front());
}

void fold(Finding& known, Finding repeat) {
  // The lowest rank's details are kept, so that a report does not depend on which rank's finding arrived first.
  if (is_shown_before(repeat, known)) {
    known.message = std::move(repeat.message);
    std::swap(known.locations, repeat.locations);
    std::swap(known.orders, repeat.orders);
    known.history = std::move(repeat.history);
    known.waits_for = std::move(repeat.waits_for);
  }
  if (is_never_completed(known)) add_request_lines(known, repeat);
  known.ranks.add(repeat.ranks);
  known.count += repeat.count;
  known.runs.merge(repeat.runs);
}

}  // namespace

void FindingMerger::add(Finding finding) {
  std::vector<Finding>& list = finding.suppression ? report_.suppressed : report_.findings;
  const std::string identity = (finding.suppression ? "suppressed" : finding.severity) + " " + identity_of(finding);
  if (const auto known = index_by_identity_.find(identity); known != index_by_identity_.end()) {
    fold(list[known->second], std::move(finding));
  } else if (kept_.of(finding) < most_of_a_kind_) {
    ++kept_.of(finding);
    index_by_identity_[identity] = list.size();
    list.push_back(std::move(finding));
  } else if (dropped_.insert(absl::HashOf(identity)).second) {
    ++report_.dropped.of(finding);
  }
}

}  // namespace strictmpi::reports
