// Makes a baseline: suppression rules for a project's existing findings, so that only new findings fail its jobs.
#pragma once

#include "reports/report.h"
#include "suppressions/rule.h"

namespace strictmpi::suppressions {

inline constexpr const char* kBaselineReason = "in the baseline";

// Returns rules for the report's findings, and for those that an earlier baseline suppressed. The rules name no line
// numbers, so they survive edits that move code.
std::vector<Rule> make_baseline(const reports::Report& report, const std::filesystem::path& source_root);

}  // namespace strictmpi::suppressions
