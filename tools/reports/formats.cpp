#include "reports/formats.h"

#include "reports/json_report.h"

namespace strictmpi::reports {

std::string render(const Report& report, ReportFormat format, const FormatSettings& settings) {
  switch (format) {
    case ReportFormat::kSarif:
      return sarif_report(report, settings);
    case ReportFormat::kJunit:
      return junit_report(report, settings);
    case ReportFormat::kHtml:
      return html_report(report, settings);
    case ReportFormat::kJson:
      break;
  }
  return json_report(report);
}

}  // namespace strictmpi::reports
