#include "reports/text_report.h"

#include <absl/strings/str_cat.h>
#include <absl/strings/str_format.h>
#include <unistd.h>

#include "generated/catalogue.h"
#include "reports/causes.h"
#include "reports/paths.h"
#include "reports/shown_frames.h"
#include "runtime/base/printable.h"

namespace strictmpi::reports {
namespace {

constexpr const char* kRed = "1;31";
constexpr const char* kYellow = "1;33";
constexpr const char* kBold = "1";
constexpr const char* kCyan = "36";
constexpr const char* kDim = "2";

constexpr std::size_t kWidestAlignedName = 32;

std::string name_of(const SourceFrame& frame) {
  return printable(frame.function);
}

std::string counted(Count count, const char* noun) {
  return absl::StrCat(count, " ", noun, count == 1 ? "" : "s");
}

bool lacks_its_line(const Finding& finding) {
  return finding.frame() != nullptr && finding.frame()->line == 0;
}

// Returns a line that says which ranks ran on the hosts that have findings.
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

// Returns one line on all that went unchecked, if there are findings or a cap was hit. Caps are told in full.
std::string unchecked_summary(const Report& report) {
  std::vector<std::string> parts;
  std::vector<std::string> others;
  for (const LeftUnchecked& each : report.unchecked()) {
    if (each.is_limit) parts.push_back(each.text);
    if (!each.is_limit) others.push_back(each.id);
  }
  if (parts.empty() && (others.empty() || report.findings.empty())) return "";
  if (!others.empty()) parts.push_back(phrase::unchecked_ids(absl::StrJoin(others, ", ")));
  return absl::StrCat("strictmpi: ", printable(phrase::not_checked("", absl::StrJoin(parts, "; "))), "\n");
}

std::string short_name_of(const SourceLocation& call) {
  const SourceFrame* frame = calling_frame(call);
  if (frame == nullptr) return call.function();
  const std::string file = std::filesystem::path(frame->line != 0 ? frame->file : frame->module).filename();
  if (frame->line != 0) return absl::StrCat(call.function(), " (", file, ":", frame->line, ")");
  return absl::StrCat(call.function(), " (", frame->function.empty() ? file : frame->function, ")");
}

void add_lines_on(const Exploration& exploration, std::vector<std::string>& lines) {
  constexpr Count kMostSitesNamed = 6;
  lines.push_back(phrase::explored(counted(exploration.runs, "run"), exploration.outcome));
  std::vector<std::string> sites;
  for (const SourceLocation& site : exploration.untried) {
    const std::string name = short_name_of(site);
    if (std::ranges::count(sites, name) == 0) sites.push_back(name);
  }
  if (sites.empty()) return;
  const Count more = std::ssize(sites) - kMostSitesNamed;
  if (more > 0) sites.resize(kMostSitesNamed);
  lines.push_back(phrase::untried_choices(absl::StrJoin(sites, ", ") + (more > 0 ? phrase::and_more(more) : "")));
}

}  // namespace

std::string tests_of(const Finding& finding, const Report& report) {
  constexpr std::size_t kMostTestsNamed = 8;
  std::set<std::string> labels;
  for (const int run : finding.runs) labels.insert(report.runs[run].label);
  labels.erase("");
  if (labels.empty()) return "";
  const auto named = static_cast<Count>(std::min(labels.size(), kMostTestsNamed));
  const std::string more = named < std::ssize(labels) ? phrase::and_more(std::ssize(labels) - named) : "";
  return phrase::in_tests(absl::StrJoin(labels.begin(), std::next(labels.begin(), named), ", ") + more);
}

std::string describe(const LeftUnchecked& unchecked) {
  const std::string ranks = unchecked.ranks.empty() ? "" : " on " + unchecked.ranks.text();
  return phrase::not_checked(absl::StrCat(ranks, " (", counted(unchecked.count, "time"), ")"), unchecked.text);
}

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
    if (!run.is_finished) lines.push_back(phrase::unfinished(run.title()));
    if (!run.has_initialized && run.exit_status == 0) lines.push_back(phrase::unchecked(run.command_text()));
  }
  if (report.runs.size() == 1 && report.runs.front().exploration) add_lines_on(*report.runs.front().exploration, lines);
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

  const SourceStack stack = shown_frames(location.stack);
  std::size_t width = 0;
  for (const SourceFrame& frame : stack) {
    const bool is_aligned = name_of(frame).size() <= kWidestAlignedName && !frame.function.starts_with("?? (");
    if (is_aligned) width = std::max(width, name_of(frame).size());
  }
  bool has_shown_source = false;
  for (const SourceFrame& frame : stack) {
    // Native frames follow Python's, although Python has called them.
    const bool is_called_by_python = is_python(stack.front()) && !is_python(frame);
    const char* word = &frame == &stack.front() ? "at" : is_called_by_python ? "in" : "by";
    absl::StrAppendFormat(&text, "    %s %-*s  %s\n", word, width, name_of(frame), place(frame));
    if (frame.source.empty() || std::exchange(has_shown_source, true)) continue;
    absl::StrAppend(&text, styled(kDim, absl::StrFormat("%9d |", frame.line)), " ", printable(frame.source), "\n");
  }
  for (const std::string& note : location.notes) absl::StrAppend(&text, "    ", printable(note), "\n");
  return text;
}

// The history is shown only for a rank that has ended. Other findings have one too, but are clear without it.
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

std::string TextReport::wait_states(const std::string& reason, const std::vector<SourceLocation>& locations) const {
  std::string text = styled(kBold, "strictmpi: " + reason) + "\n";
  for (const SourceLocation& each : locations) text += location(each);
  return text + "\n";
}

// Of the requests that one function leaves uncompleted, all but the first are given only by their lines.
std::string TextReport::locations(const Finding& finding) const {
  const std::size_t requests = is_never_completed(finding) ? causes_of(finding).size() : 0;
  std::string text;
  std::vector<std::string> lines;
  for (std::size_t index = 0; index < finding.locations.size(); ++index) {
    const SourceLocation& each = finding.locations[index];
    if (index == 0 || index >= requests || each.stack.empty()) {
      text += location(each);
      continue;
    }
    const SourceFrame& frame = *calling_frame(each);
    lines.push_back(lines.empty() || frame.line == 0 ? place(frame) : absl::StrCat(frame.line));
    if (index == requests - 1) absl::StrAppend(&text, "  ", phrase::also_made_at(absl::StrJoin(lines, ", ")), "\n");
  }
  return text;
}

std::string TextReport::finding(const Finding& finding, const std::string& tests) const {
  std::string text = absl::StrCat(heading(finding), styled(kBold, ": " + printable(finding.message)), "\n");
  text += locations(finding) + last_calls(finding);
  if (finding.orders && !finding.orders->replay_command.empty())
    absl::StrAppend(&text, "  ", printable(phrase::replay_with(finding.orders->replay_command)), "\n");
  if (!tests.empty()) absl::StrAppend(&text, "  ", printable(tests), "\n");
  if (finding.count > 1) absl::StrAppend(&text, "  ", frequency(finding), "\n");
  const std::string help = absl::StrCat(finding.fix, " (strictmpi explain ", finding.id, ")");
  return absl::StrCat(text, "  ", styled(kBold, "help"), ": ", printable(help), "\n\n");
}

std::string TextReport::one_line(const Finding& finding, const std::string& tests) const {
  const SourceFrame* frame = own_frame(finding, folder_);
  return absl::StrCat(heading(finding), frame != nullptr ? " at " + place(*frame) : "", ": ",
                      printable(finding.message), finding.count > 1 ? " (" + frequency(finding) + ")" : "",
                      tests.empty() ? "" : "; " + printable(tests), "\n");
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
    absl::StrAppend(&text, "strictmpi: ", printable(phrase::job_failed(run.title(), run.exit_status)), "\n");
  }
  return text;
}

std::string TextReport::positions(const Run& run) const {
  return run.positions.empty() ? "" : wait_states(printable(phrase::last_seen(run.name())), run.positions);
}

std::string TextReport::caveats(const Report& report) const {
  std::string text;
  for (const std::string& caveat : reports::caveats(report))
    absl::StrAppend(&text, "strictmpi: ", printable(caveat), "\n");
  return text + unchecked_summary(report);
}

std::string TextReport::summary(const Report& report) const {
  return absl::StrCat(placement(report), caveats(report), "strictmpi: ", totals(report), "\n");
}

}  // namespace strictmpi::reports
