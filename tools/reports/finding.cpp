#include "reports/finding.h"

#include <absl/strings/str_cat.h>
#include <xxhash.h>
#include <algorithm>
#include <filesystem>
#include <numeric>

#include "generated/roles.h"
#include "reports/causes.h"
#include "reports/source_text.h"

namespace strictmpi::reports {

namespace {

std::string function_key(const SourceLocation& location) {
  const SourceFrame* frame = calling_frame(location);
  if (frame == nullptr || frame->function.empty()) return line_key(location);
  return absl::StrCat(frame->function, " ", frame->file.empty() ? frame->module : frame->file);
}

std::string stable_description(const SourceLocation& location) {
  std::string text = location.function();
  for (const SourceFrame& frame : location.stack) {
    const std::filesystem::path file = frame.file.empty() ? frame.module : frame.file;
    absl::StrAppend(&text, "\n", normalized_line(frame.function + file.filename().string() + frame.source, frame.file));
  }
  return text;
}

std::string stable_description(const Finding& finding) {
  if (finding.orders) return stable_description(without_orders(finding));
  if (finding.locations.empty()) return finding.id;
  const std::vector<const SourceLocation*> causes = causes_of(finding);
  if (!causes.empty()) return absl::StrCat(finding.id, "\n", stable_description(without_callers(*causes.front())));
  std::string text = stable_description(finding.locations.front());
  // Either access of a race can be shown first.
  if (finding.id == "window.race" || finding.id == "window.mixed-accumulates")
    text = std::min(text, stable_description(finding.locations.back()));
  return absl::StrCat(finding.id, "\n", text);
}

std::vector<int> lines_of(const Finding& finding) {
  std::vector<int> lines;
  for (const SourceLocation& location : finding.locations) {
    std::ranges::transform(location.stack, std::back_inserter(lines), &SourceFrame::line);
  }
  return lines;
}

}  // namespace

const SourceFrame* Finding::frame() const {
  return locations.empty() || locations.front().stack.empty() ? nullptr : &locations.front().stack.front();
}

Finding without_orders(Finding finding) {
  const std::size_t choices = finding.orders ? finding.orders->failing.size() : 0;
  // A finding of the exploration's own has no other location.
  finding.locations.resize(std::max(finding.locations.size() - choices, std::min<std::size_t>(choices, 1)));
  finding.orders.reset();
  return finding;
}

bool is_python(const SourceFrame& frame) {
  return !frame.file.empty() && frame.file == frame.module;
}

const SourceFrame* calling_frame(const SourceLocation& location) {
  if (location.stack.empty()) return nullptr;
  const auto native = std::ranges::find_if_not(location.stack, is_python);
  auto is_in = [&](const char* binding) { return native->module.find(binding) != std::string::npos; };
  const bool calls_for_python = native == location.stack.end() || is_in("/mpi4py/") || is_in("/libffi");
  return calls_for_python ? &location.stack.front() : &*native;
}

std::string place_key(const SourceLocation& location) {
  std::string key = absl::StrCat(location.role, " ", location.function());
  for (const SourceFrame& frame : location.stack) {
    const bool has_line = frame.line != 0;
    absl::StrAppend(&key, " ", has_line ? frame.file : frame.module, ":", has_line ? frame.line : frame.offset);
  }
  return key;
}

std::string identity_of(const Finding& finding) {
  if (finding.orders) return identity_of(without_orders(finding));
  std::string identity = absl::StrCat(finding.id, " ", finding.mpi_class);
  if (is_never_completed(finding)) return absl::StrCat(identity, "\n", function_key(finding.locations.front()));
  if (const SourceLocation* operation = misused_operation(finding))
    return absl::StrCat(identity, "\n", line_key(*operation));

  // The order is left out, since two ranks can make the same two calls in each other's roles.
  std::multiset<std::string> places;
  for (const SourceLocation& location : finding.locations) {
    // Timing decides which test or wait completes a request.
    if (location.role != role::kCompleting) places.insert(place_key(location));
  }
  return absl::StrCat(identity, "\n", absl::StrJoin(places, "\n"));
}

// Findings on lines that read alike are numbered in the order of those lines.
std::vector<std::string> fingerprints_of(const std::vector<Finding>& findings) {
  std::vector<std::size_t> order(findings.size());
  std::iota(order.begin(), order.end(), 0);
  std::ranges::stable_sort(order, {}, [&](std::size_t index) { return lines_of(findings[index]); });

  std::map<std::uint64_t, int> uses;
  std::vector<std::string> fingerprints(findings.size());
  for (const std::size_t index : order) {
    const std::string description = stable_description(findings[index]);
    const std::uint64_t hash = XXH3_64bits(description.data(), description.size());
    fingerprints[index] = absl::StrCat(absl::Hex(hash, absl::kZeroPad16), ":", ++uses[hash]);
  }
  return fingerprints;
}

}  // namespace strictmpi::reports
