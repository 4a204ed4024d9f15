// Writes and reads the JSON report, the only format that holds findings whole. `strictmpi report` merges such files,
// and a cluster's hosts send each other findings in this form. docs/report.schema.json describes the format.
#pragma once

#include "reports/report.h"

namespace strictmpi::reports {

inline constexpr const char* kJsonFormat = "strictmpi-report";
inline constexpr int kJsonFormatVersion = 1;

std::string json_report(const Report& report);

// The two readers throw a UsageError that names the path.
Report read_json_report(const std::string& path);
Report parse_json_report(const std::string& text, const std::string& path);

}  // namespace strictmpi::reports
