// Adds findings to a report, and merges those of equal identity. Errors, warnings and suppressed findings are limited
// separately, so that a flood of leaks cannot crowd out a deadlock. Findings beyond the limit are only counted.
#pragma once

#include <absl/container/flat_hash_set.h>

#include "reports/report.h"

namespace strictmpi::reports {

class FindingMerger {
 public:
  FindingMerger(Report& report, Count most_of_a_kind) : report_(report), most_of_a_kind_(most_of_a_kind) {}

  void add(Finding finding);

 private:
  Report& report_;
  const Count most_of_a_kind_;
  Tally kept_;
  std::map<std::string, std::size_t> index_by_identity_;
  // Hashes of the identities of the dropped findings, so that each is counted once.
  absl::flat_hash_set<std::size_t> dropped_;
};

}  // namespace strictmpi::reports
