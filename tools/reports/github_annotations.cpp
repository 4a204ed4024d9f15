// Renders findings as workflow commands, which GitHub Actions reads from standard output and shows at the source lines.

#include <absl/strings/str_cat.h>
#include <absl/strings/str_replace.h>
#include <absl/strings/strip.h>

#include "reports/formats.h"
#include "reports/paths.h"
#include "reports/text_report.h"
#include "runtime/base/printable.h"

namespace strictmpi::reports {
namespace {

std::string as_data(absl::string_view text) {
  return absl::StrReplaceAll(text, {{"%", "%25"}, {"\n", "%0A"}});
}

std::string as_property(const std::string& text) {
  return absl::StrReplaceAll(as_data(printable(text)), {{":", "%3A"}, {",", "%2C"}});
}

}  // namespace

std::string github_annotations(const Report& report, const FormatSettings& settings) {
  const TextReport text(false, settings.source_root);
  std::string commands;
  for (const Finding& finding : report.findings) {
    absl::StrAppend(&commands, "::", finding.severity, " ");
    const SourceFrame* frame = own_frame(finding, settings.source_root);
    if (frame != nullptr && frame->line != 0) {
      const std::string file = path_within(settings.source_root, frame->file).value_or(frame->file);
      absl::StrAppend(&commands, "file=", as_property(file), ",line=", frame->line, ",");
    }
    absl::StrAppend(&commands, "title=", as_property(finding.id),
                    "::", as_data(absl::StripTrailingAsciiWhitespace(text.finding(finding, tests_of(finding, report)))),
                    "\n");
  }
  return commands;
}

}  // namespace strictmpi::reports
