// Applies the rules of suppression files to findings, and remembers what each rule has matched, to enforce `at_most`
// and to list unused rules.
#pragma once

#include "suppressions/rule.h"

namespace strictmpi::suppressions {

class RuleSet {
 public:
  // Throws UsageError.
  explicit RuleSet(const std::vector<std::string>& paths);

  // Applies the first matching rule that changes the severity, and then the first matching rule that suppresses.
  void apply(reports::Finding& finding);

  std::vector<reports::Suppression> unused_rules() const;

 private:
  struct Entry {
    Rule rule;
    // The identities of the rule's findings if `at_most` limits them. Otherwise an empty string marks the rule as used.
    std::set<std::string> matched;
  };

  const Rule* find_rule(const reports::Finding& finding, bool changes_severity);

  std::vector<Entry> entries_;
};

}  // namespace strictmpi::suppressions
