#include "reports/finding.h"

#include <absl/strings/str_cat.h>
#include <xxhash.h>
#include <algorithm>
#include <filesystem>
#include <numeric>

#include "reports/source_text.h"

namespace strictmpi::reports {

namespace {

std::string lasting_description(const Finding& finding) {
  if (finding.locations.empty()) return finding.id;
  std::string text = absl::StrCat(finding.id, "\n", finding.locations.front().function());
  for (const SourceFrame& frame : finding.locations.front().stack) {
    const std::filesystem::path file = frame.file.empty() ? frame.module : frame.file;
    absl::StrAppend(&text, "\n", essence_of(frame.function + file.filename().string() + frame.source, frame.file));
  }
  return text;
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

std::string place_key(const SourceLocation& location) {
  std::string key = absl::StrCat(location.role, " ", location.function());
  for (const SourceFrame& frame : location.stack) {
    const bool has_line = frame.line != 0;
    absl::StrAppend(&key, " ", has_line ? frame.file : frame.module, ":", has_line ? frame.line : frame.offset);
  }
  return key;
}

std::string identity_of(const Finding& finding) {
  std::string identity = absl::StrCat(finding.id, " ", finding.mpi_class);
  for (const SourceLocation& location : finding.locations) absl::StrAppend(&identity, "\n", place_key(location));
  return identity;
}

// Findings on lines that read alike are numbered in the order of those lines.
std::vector<std::string> fingerprints_of(const std::vector<Finding>& findings) {
  std::vector<std::size_t> order(findings.size());
  std::iota(order.begin(), order.end(), 0);
  std::ranges::stable_sort(order, {}, [&](std::size_t index) { return lines_of(findings[index]); });

  std::map<std::uint64_t, int> uses;
  std::vector<std::string> fingerprints(findings.size());
  for (const std::size_t index : order) {
    const std::string description = lasting_description(findings[index]);
    const std::uint64_t hash = XXH3_64bits(description.data(), description.size());
    fingerprints[index] = absl::StrCat(absl::Hex(hash, absl::kZeroPad16), ":", ++uses[hash]);
  }
  return fingerprints;
}

}  // namespace strictmpi::reports
