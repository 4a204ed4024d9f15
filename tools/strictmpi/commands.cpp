#include "strictmpi/commands.h"

#include <absl/strings/ascii.h>
#include <absl/strings/str_cat.h>
#include <absl/strings/str_format.h>

#include "generated/catalogue.h"
#include "reports/explanations.h"
#include "reports/files.h"
#include "reports/formats.h"
#include "reports/output.h"
#include "reports/paths.h"
#include "reports/text_report.h"
#include "runtime/base/nearest.h"
#include "runtime/config/exit_status.h"
#include "strictmpi/merge.h"
#include "suppressions/baseline.h"
#include "suppressions/rule_file.h"

namespace strictmpi::command {
namespace {

void print(const std::string& text) {
  or_throw(reports::write_all(STDOUT_FILENO, text) ? 0 : -1, "cannot write to standard output");
}

void refuse_to_lose_rules(const std::string& path) {
  if (!std::filesystem::is_regular_file(path)) return;
  for (const suppressions::Rule& rule : suppressions::read_rules(path)) {
    if (rule.origin.reason == suppressions::kBaselineReason) continue;
    throw UsageError(absl::StrCat(path, ":", rule.origin.line,
                                  ": this rule is no baseline's and would be lost; keep it in another file"));
  }
}

}  // namespace

int report(const std::vector<std::string>& inputs, const Options& options, bool shows_stacks) {
  const reports::Report merged =
      merge_reports({inputs, options.reports, options.suppression_files, options.max_findings});
  const reports::FormatSettings settings{reports::find_source_root(options.source_root), options.fail_on};
  for (const std::string& path : options.reports) {
    reports::OutputFile(path, "the report").write(reports::render(merged, format_of_report(path), settings));
  }

  const reports::TextReport text(reports::wants_colour(options.color, STDOUT_FILENO), settings.source_root);
  for (const reports::Finding& finding : merged.findings) {
    const std::string tests = reports::tests_of(finding, merged);
    print(shows_stacks ? text.finding(finding, tests) : text.one_line(finding, tests));
  }
  for (const reports::Run& run : merged.runs) print(text.positions(run));
  if (options.annotates_github) print(reports::github_annotations(merged, settings));
  if (options.lists_unused_rules) print(text.unused_rules(merged));
  print(text.failed_jobs(merged) + text.summary(merged));

  // A job that was killed has not been checked to its end.
  const bool is_incomplete =
      options.fail_on != FailOn::kNever && !std::ranges::all_of(merged.runs, &reports::Run::is_finished);
  return merged.reaches(options.fail_on) || is_incomplete ? kFindingStatus : 0;
}

int baseline(const std::vector<std::string>& inputs, const std::string& output, const Options& options,
             bool skips_incomplete) {
  const Incomplete incomplete = skips_incomplete ? Incomplete::kSkip : Incomplete::kRefuse;
  const reports::Report merged = merge_reports({inputs, {}, {}, std::numeric_limits<Count>::max(), incomplete});
  const std::vector<suppressions::Rule> rules =
      suppressions::make_baseline(merged, reports::find_source_root(options.source_root));
  const std::string text = "# Written by strictmpi baseline. Delete a rule once its mistake is fixed.\n" +
                           suppressions::rules_as_toml(rules);
  if (output.empty()) {
    print(text);
    return 0;
  }
  refuse_to_lose_rules(output);
  reports::OutputFile(output, "the baseline").write(text);
  reports::print_diagnostic(
      absl::StrCat("wrote ", rules.size(), rules.size() == 1 ? " rule to " : " rules to ", output));
  return 0;
}

int explain(const std::string& id) {
  for (const UncheckedEntry& entry : unchecked_catalogue()) {
    if (!absl::EqualsIgnoreCase(id, entry.id)) continue;
    print(absl::StrCat(entry.id, ": ", phrase::not_checked("", entry.text), "\n"));
    return 0;
  }
  const reports::Explanation* explanation = reports::find_explanation(absl::AsciiStrToLower(id));
  if (explanation == nullptr) throw UsageError(unknown_name("id", id, finding_ids()));
  print(explanation->text());
  return 0;
}

int list_checks() {
  std::size_t width = 0;
  for (const std::string& id : finding_ids()) width = std::max(width, id.size());
  std::string text;
  for (const reports::Explanation& each : reports::explanations()) {
    absl::StrAppendFormat(&text, "%-*s  %-7s  %s\n", width, each.id, each.severity, each.message);
  }
  print(text);
  return 0;
}

}  // namespace strictmpi::command
