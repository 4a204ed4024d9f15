// A rule of a suppression file, and how it is matched against one location of a finding.
#pragma once

#include "reports/finding.h"

namespace strictmpi::suppressions {

// An empty pattern matches anything. All patterns but `source` are globs, which ignore case.
struct Rule {
  bool matches(const reports::Finding& finding, const reports::SourceLocation& location) const;

  reports::Suppression origin;
  std::string id;
  // The next three patterns apply to the location's call and its whole stack.
  std::string call;
  std::vector<std::string> stack;
  std::vector<std::string> stack_files;
  // The stack can have further frames among those of the two lists, which an optimizer had removed.
  bool is_stack_partial = false;
  // The next four patterns must all match one frame of the stack.
  std::string function;
  std::string file;
  std::string library;
  std::string source;
  // How many different findings the rule can match.
  std::optional<Count> at_most;
  // If a severity is set, the rule gives it to the finding instead of suppressing the finding.
  std::string severity;
};

// Returns a glob that matches just this text. A U+FFFD, which has replaced invalid UTF-8, matches anything.
std::string glob_for(std::string_view text);

}  // namespace strictmpi::suppressions
