#pragma once

#include "reports/report.h"

// docs/report.schema.json describes the format.
namespace strictmpi::reports {

inline constexpr const char* kJsonFormat = "strictmpi-report";
inline constexpr int kJsonFormatVersion = 1;

std::string json_report(const Report& report);

// Both throw UsageError, which names the path.
Report read_json_report(const std::string& path);
Report parse_json_report(const std::string& text, const std::string& path);

}  // namespace strictmpi::reports
