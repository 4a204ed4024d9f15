// The output formats other than JSON (json_report.h) and plain text (text_report.h). Each function returns a whole
// document, and has a source file of its own. render() chooses among the formats of report files.
#pragma once

#include "reports/report.h"

namespace strictmpi::reports {

// SARIF 2.1.0, as GitHub's code scanning reads it.
std::string sarif_report(const Report& report, const FormatSettings& settings);
std::string junit_report(const Report& report, const FormatSettings& settings);
std::string html_report(const Report& report, const FormatSettings& settings);
// Workflow commands of GitHub Actions.
std::string github_annotations(const Report& report, const FormatSettings& settings);

std::string render(const Report& report, ReportFormat format, const FormatSettings& settings);

}  // namespace strictmpi::reports
