#include "suppressions/baseline.h"

#include <absl/strings/ascii.h>

#include "reports/causes.h"
#include "reports/paths.h"
#include "suppressions/rule_file.h"

namespace strictmpi::suppressions {
namespace {

namespace fs = std::filesystem;

// An optimizer makes copies of a function, such as f.isra.0 or "f(int) [clone .constprop.0]".
std::string glob_for_function(const SourceFrame& frame) {
  if (frame.function.empty()) return "*";
  if (frame.line != 0) return glob_for(frame.function);
  const bool is_demangled = frame.function.find('(') != std::string::npos;
  return glob_for(frame.function.substr(0, frame.function.find(is_demangled ? " [clone" : ".")));
}

void name_frame(Rule& rule, const SourceFrame& frame, const fs::path& source_root) {
  if (frame.line == 0) {
    rule.library = glob_for(fs::path(frame.module).filename().string());
    return;
  }
  rule.file = glob_for(reports::path_within(source_root, frame.file).value_or(fs::path(frame.file).filename()));
  rule.source = std::string(absl::StripAsciiWhitespace(frame.source));
}

Rule rule_for_stack(Rule rule, const reports::SourceLocation& location, const fs::path& source_root) {
  rule.call = glob_for(location.function());
  for (const SourceFrame& frame : location.stack) {
    rule.stack.push_back(glob_for_function(frame));
    rule.stack_files.push_back(frame.file.empty() ? "*" : glob_for(fs::path(frame.file).filename().string()));
  }
  rule.is_stack_partial = std::ranges::any_of(location.stack, &SourceFrame::may_hide_frames);
  if (const SourceFrame* frame = reports::own_frame(location, source_root)) name_frame(rule, *frame, source_root);
  return rule;
}

Rule rule_for_line(Rule rule, const reports::SourceLocation& location, const fs::path& source_root) {
  rule.call = glob_for(location.function());
  const SourceFrame* frame = reports::calling_frame(location);
  if (frame == nullptr) return rule;
  rule.function = glob_for_function(*frame);
  name_frame(rule, *frame, source_root);
  return rule;
}

// A finding that belongs to the lines of its operations is the same whatever their callers, and so are its rules.
std::vector<Rule> rules_for(const reports::Finding& finding, const fs::path& source_root) {
  Rule plain;
  plain.origin.reason = kBaselineReason;
  plain.id = finding.id;
  if (finding.locations.empty()) return {plain};
  std::vector<Rule> rules;
  for (const reports::SourceLocation* cause : reports::causes_of(finding))
    rules.push_back(rule_for_line(plain, *cause, source_root));
  if (rules.empty()) rules.push_back(rule_for_stack(plain, finding.locations.front(), source_root));
  return rules;
}

}  // namespace

std::vector<Rule> make_baseline(const reports::Report& report, const fs::path& source_root) {
  // The rules are sorted by their text, so that the file does not depend on the order of the findings.
  std::map<std::string, std::pair<Rule, std::set<std::string>>> rules_and_findings;
  for (const std::vector<reports::Finding>* list : {&report.findings, &report.suppressed}) {
    for (const reports::Finding& finding : *list) {
      if (finding.suppression && finding.suppression->reason != kBaselineReason) continue;
      for (const Rule& rule : rules_for(finding, source_root)) {
        auto& [kept, identities] = rules_and_findings[rules_as_toml({rule})];
        kept = rule;
        identities.insert(reports::identity_of(finding));
      }
    }
  }

  std::vector<Rule> rules;
  for (auto& [text, entry] : rules_and_findings) {
    rules.push_back(std::move(entry.first));
    rules.back().at_most = std::ssize(entry.second);
  }
  return rules;
}

}  // namespace strictmpi::suppressions
