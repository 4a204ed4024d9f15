#include "reports/causes.h"

#include "generated/catalogue.h"
#include "generated/roles.h"

namespace strictmpi::reports {
namespace {

bool is_request(const SourceLocation& location) {
  return location.role == role::kMade;
}

int line_of(const SourceLocation& location) {
  return location.stack.empty() ? 0 : calling_frame(location)->line;
}

struct Consequences {
  const Finding* first = nullptr;
  Count count = 0;
};

void tell_with_cause(Finding& cause, const Consequences& consequences) {
  const Finding& first = *consequences.first;
  const bool has_own_place = misused_operation(first) != &first.locations.front();
  SourceLocation& place = has_own_place ? cause.locations.emplace_back(first.locations.front()) : cause.locations[0];
  place.notes.push_back(phrase::first_consequence(first.message, first.id, consequences.count));
}

}  // namespace

bool is_never_completed(const Finding& finding) {
  return finding.id == "request.never-completed" && !finding.locations.empty();
}

const SourceLocation* misused_operation(const Finding& finding) {
  if (finding.locations.empty()) return nullptr;
  if (finding.id == "buffer.modified" || finding.id == "buffer.out-of-scope") return &finding.locations.front();
  const bool shows_later_call_first =
      finding.id == "buffer.in-use" || finding.id == "buffer.accessed" || finding.id == "buffer.freed-early";
  return shows_later_call_first ? &finding.locations.back() : nullptr;
}

std::vector<const SourceLocation*> causes_of(const Finding& finding) {
  if (const SourceLocation* operation = misused_operation(finding)) return {operation};
  if (!is_never_completed(finding)) return {};
  std::vector<const SourceLocation*> requests;
  for (const SourceLocation& location : finding.locations) {
    if (is_request(location)) requests.push_back(&location);
  }
  return requests;
}

SourceLocation without_callers(const SourceLocation& location) {
  const SourceFrame* frame = calling_frame(location);
  return {"", {}, location.call, frame != nullptr ? SourceStack{*frame} : SourceStack()};
}

std::string line_key(const SourceLocation& location) {
  return place_key(without_callers(location));
}

void add_request_lines(Finding& known, const Finding& other) {
  for (const SourceLocation* request : causes_of(other)) {
    const auto end = std::ranges::find_if_not(known.locations, is_request);
    const auto same = std::ranges::find(known.locations.begin(), end, line_key(*request), line_key);
    if (same != end) {
      same->ranks.add(request->ranks);
    } else {
      const auto next = std::ranges::upper_bound(known.locations.begin(), end, line_of(*request), {}, line_of);
      known.locations.insert(next, *request);
    }
  }
}

std::vector<std::size_t> fold_consequences(Report& report) {
  std::map<std::string, Finding*> cause_by_line;
  for (std::vector<Finding>* list : {&report.findings, &report.suppressed}) {
    for (Finding& finding : *list) {
      if (!is_never_completed(finding)) continue;
      for (const SourceLocation* request : causes_of(finding)) cause_by_line.try_emplace(line_key(*request), &finding);
    }
  }

  std::map<Finding*, Consequences> by_cause;
  std::vector<std::size_t> folded;
  for (std::size_t index = report.findings.size(); index-- > 0;) {
    const Finding& finding = report.findings[index];
    const SourceLocation* operation = misused_operation(finding);
    const auto cause = operation != nullptr ? cause_by_line.find(line_key(*operation)) : cause_by_line.end();
    if (cause == cause_by_line.end()) continue;
    by_cause[cause->second].first = &finding;
    by_cause[cause->second].count += finding.count;
    folded.push_back(index);
  }
  for (const auto& [cause, consequences] : by_cause) tell_with_cause(*cause, consequences);
  for (const std::size_t index : folded) report.findings.erase(report.findings.begin() + static_cast<Count>(index));
  return folded;
}

}  // namespace strictmpi::reports
