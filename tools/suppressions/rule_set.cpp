#include "suppressions/rule_set.h"

#include "suppressions/rule_file.h"

namespace strictmpi::suppressions {

RuleSet::RuleSet(const std::vector<std::string>& paths) {
  for (const std::string& path : paths) {
    for (Rule& rule : read_rules(path)) entries_.push_back({std::move(rule), {}});
  }
}

// The call at fault is tried against all rules first, so that it does not use up a rule that is meant for another. For
// the same reason, the rule that leaves out the fewest frames is taken.
const Rule* RuleSet::find_rule(const reports::Finding& finding, bool changes_severity) {
  // A rule must cover the same findings with and without --explore.
  if (finding.orders) return find_rule(reports::without_orders(finding), changes_severity);
  static const std::vector<reports::SourceLocation> nowhere(1);
  const std::string identity = reports::identity_of(finding);
  for (const reports::SourceLocation& location : finding.locations.empty() ? nowhere : finding.locations) {
    auto frames_left_out = [&](const Rule& rule) {
      return rule.is_stack_partial ? std::ssize(location.stack) - std::ssize(rule.stack) : 0;
    };
    Entry* best = nullptr;
    for (Entry& entry : entries_) {
      const auto& [rule, matched] = entry;
      if (rule.severity.empty() == changes_severity || !rule.matches(finding, location)) continue;
      if (!matched.contains(identity) && rule.at_most == std::ssize(matched)) continue;
      if (best == nullptr || frames_left_out(rule) < frames_left_out(best->rule)) best = &entry;
    }
    if (best == nullptr) continue;
    best->matched.insert(best->rule.at_most ? identity : "");
    return &best->rule;
  }
  return nullptr;
}

void RuleSet::apply(reports::Finding& finding) {
  if (const Rule* rule = find_rule(finding, true)) finding.severity = rule->severity;
  if (const Rule* rule = find_rule(finding, false)) finding.suppression = rule->origin;
}

std::vector<reports::Suppression> RuleSet::unused_rules() const {
  std::vector<reports::Suppression> unused;
  for (const auto& [rule, matched] : entries_) {
    if (matched.empty()) unused.push_back(rule.origin);
  }
  return unused;
}

}  // namespace strictmpi::suppressions
