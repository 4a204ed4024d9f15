#include "reports/report.h"

#include <absl/strings/ascii.h>
#include <absl/strings/str_join.h>
#include <absl/strings/str_replace.h>

#include <algorithm>

#include "runtime/config/exit_status.h"

namespace strictmpi::reports {
namespace {

void append_for_shell(std::string* text, const std::string& word) {
  auto is_plain = [](char letter) {
    return absl::ascii_isalnum(letter) || std::string_view("_-+=.,/:@%").find(letter) != std::string_view::npos;
  };
  const bool needs_quotes = word.empty() || !std::ranges::all_of(word, is_plain);
  *text += needs_quotes ? "'" + absl::StrReplaceAll(word, {{"'", "'\\''"}}) + "'" : word;
}

}  // namespace

std::string shell_text(const std::vector<std::string>& words) {
  return absl::StrJoin(words, " ", append_for_shell);
}

std::string Run::command_text() const {
  return shell_text(command);
}

Count& Tally::of(const Finding& finding) {
  if (finding.suppression) return suppressed;
  return finding.is_error() ? errors : warnings;
}

Tally& Tally::operator+=(const Tally& other) {
  errors += other.errors;
  warnings += other.warnings;
  suppressed += other.suppressed;
  return *this;
}

Tally Report::tally() const {
  Tally tally = dropped;
  for (const Finding& finding : findings) ++tally.of(finding);
  tally.suppressed += std::ssize(suppressed);
  return tally;
}

bool Report::reaches(FailOn level) const {
  const Tally all = tally();
  return (level != FailOn::kNever && all.errors > 0) || (level == FailOn::kWarning && all.warnings > 0);
}

bool Report::has_failed_otherwise(int run) const {
  if (!runs[run].is_finished || runs[run].exit_status == 0) return false;
  auto is_of_run = [run](const Finding& finding) { return finding.runs.contains(run); };
  return runs[run].exit_status != kFindingStatus || std::ranges::none_of(findings, is_of_run);
}

std::vector<LeftUnchecked> Report::unchecked() const {
  std::vector<LeftUnchecked> all;
  for (const Run& run : runs) {
    for (const LeftUnchecked& each : run.unchecked) add_unchecked(all, each);
  }
  return all;
}

void add_unchecked(std::vector<LeftUnchecked>& list, const LeftUnchecked& added) {
  const auto known = std::ranges::lower_bound(list, added.id, {}, &LeftUnchecked::id);
  if (known == list.end() || known->id != added.id) {
    list.insert(known, added);
    return;
  }
  known->ranks.add(added.ranks);
  known->count += added.count;
}

bool reaches(const Finding& finding, FailOn level) {
  return !finding.suppression && (level == FailOn::kWarning || (level == FailOn::kError && finding.is_error()));
}

}  // namespace strictmpi::reports
