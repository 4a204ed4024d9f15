// Tracks the findings that ranks have declared they will cause (protocol::Expect). Each declaring call site covers one
// finding with its repeats, which is then suppressed. An expectation that stays unmet becomes a finding itself.
#pragma once

#include "reports/finding.h"

namespace strictmpi::monitor {

class Expectations {
 public:
  struct Expectation {
    std::string id;
    reports::SourceLocation location;
    // The identity of the finding that has met the expectation, or empty.
    std::string met_by = {};
  };

  void add(const std::string& id, const reports::SourceLocation& location);

  // Suppresses the finding if a rank that it involves expects it.
  void apply(reports::Finding& finding);

  std::vector<Expectation> unmet() const;

 private:
  const Expectation* claim(int rank, const std::string& id, const std::string& identity);

  std::map<int, std::vector<Expectation>> by_rank_;
};

}  // namespace strictmpi::monitor
