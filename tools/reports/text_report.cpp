#include "reports/text_report.h"

#include <absl/strings/str_cat.h>
#include <absl/strings/str_format.h>
#include <unistd.h>

#include "checks/reports/printable.h"
#include "generated/catalogue.h"
#include "reports/paths.h"

namespace strictmpi::reports {
namespace {

using checks::printable;

constexpr const char* kRed = "1;31";
constexpr const char* kYellow = "1;33";
constexpr const char* kBold = "1";
constexpr const char* kCyan = "36";
constexpr const char* kDim = "2";

constexpr std::size_t kWidestAlignedName = 32;

std::string name_of(const SourceFrame& frame) {
  return frame.function.empty() ? "??" : printable(frame.function);
}

bool is_python(const SourceFrame& frame) {
  return !frame.file.empty() && frame.file == frame.module;
}

std::string counted(Count count, const char* noun) {
  return absl::StrCat(count, " ", noun, count == 1 ? "" : "s");
}

bool lacks_its_line(const Finding& finding) {
  return finding.frame() != nullptr && finding.frame()->line == 0;
}

// Of the hosts that have findings.
std::string placement(const Report& report) {
  constexpr std::size_t kMostHosts = 8;
  if (report.runs.size() != 1) return "";
  RankSet involved;
  for (const Finding& finding : report.findings) involved.add(finding.ranks);
  std::vector<std::string> parts;
  for (const auto& [name, ranks, address] : report.runs.front().hosts) {
    if (std::ranges::none_of(ranks.list(), [&](int rank) { return involved.contains(rank); })) continue;
    parts.push_back(parts.size() < kMostHosts ? ranks.text() + phrase::on_host(printable(name)) : phrase::and_so_on());
    if (parts.size() > kMostHosts) break;
  }
  return parts.empty() ? "" : absl::StrCat("strictmpi: ", absl::StrJoin(parts, "; "), "\n");
}

}  // namespace

std::string frequency(const Finding& finding) {
  const std::string jobs = finding.runs.size() > 1 ? " in " + counted(std::ssize(finding.runs), "job") : "";
  return absl::StrCat("seen ", counted(finding.count, "time"), jobs, ", on ", finding.ranks.text());
}

std::string totals(const Report& report) {
  const auto [errors, warnings, suppressed] = report.tally();
  std::string text = absl::StrCat(counted(errors, "error"), ", ", counted(warnings, "warning"));
  if (suppressed > 0) absl::StrAppend(&text, ", ", suppressed, " suppressed");
  if (report.runs.size() > 1) absl::StrAppend(&text, ", in ", report.runs.size(), " jobs");
  return text;
}

std::vector<std::string> caveats(const Report& report) {
  std::vector<std::string> lines;
  for (const Run& run : report.runs) {
    if (!run.is_finished) lines.push_back(phrase::unfinished(run.command_text()));
    if (!run.has_initialized && run.exit_status == 0) lines.push_back(phrase::unchecked(run.command_text()));
  }
  if (report.dropped.total() > 0) lines.push_back(phrase::dropped(report.dropped.total()));
  if (std::ranges::any_of(report.findings, lacks_its_line)) lines.push_back(phrase::add_debug_information());
  return lines;
}

bool wants_colour(const std::string& choice, int descriptor) {
  if (choice != "auto") return choice == "always";
  const char* refusal = std::getenv("NO_COLOR");
  const char* terminal = std::getenv("TERM");
  return isatty(descriptor) != 0 && (refusal == nullptr || *refusal == '\0') &&
         (terminal == nullptr || std::string_view(terminal) != "dumb");
}

std::string TextReport::styled(const char* style, const std::string& text) const {
  return is_coloured_ ? absl::StrCat("\033[", style, "m", text, "\033[0m") : text;
}

std::string TextReport::heading(const Finding& finding) const {
  return styled(finding.is_error() ? kRed : kYellow, absl::StrCat(finding.severity, "[", printable(finding.id), "]"));
}

std::string TextReport::place(const SourceFrame& frame) const {
  return styled(kCyan, printable(place_of(frame, folder_)));
}

std::string TextReport::location(const SourceLocation& location) const {
  std::string text = absl::StrCat("  ", printable(location.title()));
  absl::StrAppend(&text, location.call.empty() ? "" : ": ", printable(location.call), "\n");

  std::size_t width = 0;
  for (const SourceFrame& frame : location.stack) {
    if (name_of(frame).size() <= kWidestAlignedName) width = std::max(width, name_of(frame).size());
  }
  bool has_shown_source = false;
  for (const SourceFrame& frame : location.stack) {
    // Native frames follow Python's, although Python has called them.
    const bool is_called_by_python = is_python(location.stack.front()) && !is_python(frame);
    const char* word = &frame == &location.stack.front() ? "at" : is_called_by_python ? "in" : "by";
    absl::StrAppendFormat(&text, "    %s %-*s  %s\n", word, width, name_of(frame), place(frame));
    if (frame.source.empty() || std::exchange(has_shown_source, true)) continue;
    absl::StrAppend(&text, styled(kDim, absl::StrFormat("%9d |", frame.line)), " ", printable(frame.source), "\n");
  }
  for (const std::string& note : location.notes) absl::StrAppend(&text, "    ", printable(note), "\n");
  return text;
}

// Only for a rank that has ended. Other findings have a history too, but are clear without it.
std::string TextReport::last_calls(const Finding& finding) const {
  if (finding.history.empty() || !finding.id.starts_with("exit.")) return "";
  std::size_t width = 0;
  for (const SourceLocation& call : finding.history) width = std::max(width, call.call.size());
  std::string text = absl::StrCat("  ", phrase::last_calls(finding.history.front().ranks), ":\n");
  for (const SourceLocation& call : finding.history) {
    absl::StrAppendFormat(&text, "    %-*s  %s\n", width, printable(call.call),
                          call.stack.empty() ? "" : place(call.stack.front()));
  }
  return text;
}

std::string TextReport::standings(const std::string& occasion, const std::vector<SourceLocation>& locations) const {
  std::string text = styled(kBold, "strictmpi: " + occasion) + "\n";
  for (const SourceLocation& each : locations) text += location(each);
  return text + "\n";
}

std::string TextReport::finding(const Finding& finding) const {
  std::string text = absl::StrCat(heading(finding), styled(kBold, ": " + printable(finding.message)), "\n");
  for (const SourceLocation& each : finding.locations) text += location(each);
  text += last_calls(finding);
  if (finding.count > 1) absl::StrAppend(&text, "  ", frequency(finding), "\n");
  const std::string help = absl::StrCat(finding.fix, " (strictmpi explain ", finding.id, ")");
  return absl::StrCat(text, "  ", styled(kBold, "help"), ": ", printable(help), "\n\n");
}

std::string TextReport::one_line(const Finding& finding) const {
  const SourceFrame* frame = own_frame(finding, folder_);
  return absl::StrCat(heading(finding), frame != nullptr ? " at " + place(*frame) : "", ": ",
                      printable(finding.message), finding.count > 1 ? " (" + frequency(finding) + ")" : "", "\n");
}

std::string TextReport::update(const Finding& finding) const {
  const std::string where = finding.frame() != nullptr ? " at " + place(*finding.frame()) : "";
  return absl::StrCat("strictmpi: in all, ", finding.id, where, " was ", frequency(finding), "\n");
}

std::string TextReport::unused_rules(const Report& report) const {
  std::string text;
  for (const auto& [file, line, reason] : report.unused_rules) {
    absl::StrAppend(&text, "strictmpi: ", printable(phrase::unused_rule(file, line, reason)), "\n");
  }
  return text;
}

std::string TextReport::failed_jobs(const Report& report) const {
  std::string text;
  for (int index = 0; index < std::ssize(report.runs); ++index) {
    if (!report.has_failed_otherwise(index)) continue;
    const Run& run = report.runs[index];
    absl::StrAppend(&text, "strictmpi: ", printable(phrase::job_failed(run.command_text(), run.exit_status)), "\n");
  }
  return text;
}

std::string TextReport::caveats(const Report& report) const {
  std::string text;
  for (const std::string& caveat : reports::caveats(report))
    absl::StrAppend(&text, "strictmpi: ", printable(caveat), "\n");
  return text;
}

std::string TextReport::summary(const Report& report) const {
  return absl::StrCat(placement(report), caveats(report), "strictmpi: ", totals(report), "\n");
}

}  // namespace strictmpi::reports
