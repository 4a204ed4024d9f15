// Renders the HTML report: one self-contained page, with page.css and page.js embedded, that loads nothing else.

#include <absl/strings/str_cat.h>
#include <absl/strings/str_join.h>

#include <sstream>

#include "generated/catalogue.h"
#include "generated/html_assets.h"
#include "reports/formats.h"
#include "reports/html/figures.h"
#include "reports/paths.h"
#include "reports/shown_frames.h"
#include "reports/text_report.h"

namespace strictmpi::reports {
namespace {

constexpr std::size_t kMostJobsNamed = 3;

// The policy forbids the page to load anything.
constexpr const char* kHead = R"(<!DOCTYPE html>
<html lang="en">
<head>
<meta charset="utf-8">
<meta http-equiv="Content-Security-Policy" content="default-src 'none'; style-src 'unsafe-inline'; script-src 'unsafe-inline'">
<meta name="viewport" content="width=device-width, initial-scale=1">
<title>StrictMPI report</title>
)";

std::string kind_of(const Finding& finding) {
  return finding.suppression ? "suppressed" : finding.severity;
}

void add_choice(Element filters, const char* label, const char* name, const char* all,
                const std::set<std::string>& values) {
  const Element choice = filters.add("label").text(label).add("select").set("id", name);
  choice.add("option").set("value", "").text(all);
  for (const std::string& value : values) choice.add("option").set("value", value).text(value);
}

void add_excerpt(Element parent, const SourceFrame& frame) {
  const Element excerpt = parent.add("pre", "excerpt");
  Count number = frame.line - std::ssize(frame.before);
  auto add_line = [&](const std::string& text, const char* classes) {
    const Element line = excerpt.add("span", classes);
    line.add("span", "number").text(absl::StrCat(number++));
    line.text(text);
  };
  for (const std::string& text : frame.before) add_line(text, "line");
  add_line(frame.source, "line hit");
  for (const std::string& text : frame.after) add_line(text, "line");
}

class Page {
 public:
  Page(const Report& report, const FormatSettings& settings) : report_(report), root_(settings.source_root) {
    for (const std::vector<Finding>* list : {&report.findings, &report.suppressed}) {
      for (const Finding& finding : *list) findings_.push_back(&finding);
    }
    std::stable_partition(findings_.begin(), findings_.end(),
                          [](const Finding* finding) { return kind_of(*finding) == "error"; });
  }

  void fill(Element body) const {
    add_figure_definitions(body);
    add_summary(body.add("header"));
    if (!findings_.empty()) add_filters(body.add("form").set("id", "filters"));
    const Element main = body.add("main");
    if (findings_.empty()) main.add("p", "clean").text("No findings.");
    for (const Run& run : report_.runs) add_positions(main, run);
    for (const Finding* finding : findings_) add_finding(main, *finding);
  }

 private:
  void add_summary(Element header) const {
    header.add("h1").text("StrictMPI report");
    header.add("p", report_.tally().errors > 0 ? "totals failed" : "totals").text(totals(report_));
    for (const std::string& caveat : caveats(report_)) header.add("p", "caveat").text(caveat);

    for (const LeftUnchecked& each : report_.unchecked())
      header.add("p", each.is_limit ? "caveat" : "minor").text(describe(each));
    const Element jobs = report_.runs.size() == 1 ? header : header.add("details");
    if (report_.runs.size() > 1) jobs.add("summary").text("Jobs");
    for (const Run& run : report_.runs) {
      const Element line = jobs.add("p", "job");
      if (!run.label.empty()) line.text(run.label + ": ");
      line.add("code").text(run.command_text());
      line.text(absl::StrCat(" on ", run.size, run.size == 1 ? " rank" : " ranks", ", exit status ", run.exit_status));
    }
  }

  void add_positions(Element parent, const Run& run) const {
    if (run.positions.empty()) return;
    const Element section = parent.add("section");
    section.add("h2").text(phrase::last_seen(run.name()));
    const Element locations = section.add("div", "locations");
    for (const SourceLocation& location : run.positions) add_location(locations, location);
  }

  void add_filters(Element filters) const {
    std::set<std::string> kinds;
    std::set<std::string> ids;
    for (const Finding* finding : findings_) {
      kinds.insert(kind_of(*finding));
      ids.insert(finding->id);
    }
    add_choice(filters, "Severity", "severity", "errors and warnings", kinds);
    add_choice(filters, "Id", "id", "all", ids);
    filters.add("label")
        .text("Rank")
        .add("input")
        .set("id", "rank")
        .set("type", "number")
        .set("min", 0)
        .set("placeholder", "any");
    filters.add("output").set("id", "shown");
  }

  void add_location(Element parent, const SourceLocation& location) const {
    const Element section = parent.add("section", "location");
    section.add("h3").text(location.title());
    if (!location.call.empty()) section.add("code", "call").text(location.call);
    const auto with_source =
        std::ranges::find_if(location.stack, [](const SourceFrame& frame) { return !frame.source.empty(); });
    if (with_source != location.stack.end()) add_excerpt(section, *with_source);

    const Element stack = section.add("ol", "stack");
    for (const SourceFrame& frame : shown_frames(location.stack)) {
      const Element item = stack.add("li");
      item.add("code").text(frame.function);
      item.text(" ").add("span", "place").text(place_of(frame, root_));
    }
    for (const std::string& note : location.notes) section.add("p", "note").text(note);
  }

  std::string circumstances_of(const Finding& finding) const {
    std::string text = absl::StrCat(finding.mpi_class, "; ", frequency(finding));
    if (report_.runs.size() == 1) return text;
    if (const std::string tests = tests_of(finding, report_); !tests.empty()) return absl::StrCat(text, "; ", tests);
    std::vector<std::string> jobs;
    for (const int run : finding.runs) {
      if (jobs.size() < kMostJobsNamed) jobs.push_back(report_.runs[run].command_text());
    }
    return absl::StrCat(text, "; by ", absl::StrJoin(jobs, ", "),
                        finding.runs.size() > jobs.size() ? " and others" : "");
  }

  void add_finding(Element parent, const Finding& finding) const {
    RankSet involved = finding.ranks;
    for (const SourceLocation& location : finding.locations) involved.add(location.ranks);
    const Element article = parent.add("article", kind_of(finding));
    article.set("data-severity", kind_of(finding))
        .set("data-id", finding.id)
        .set("data-ranks", absl::StrJoin(involved.list(), " "));

    const Element heading = article.add("h2");
    heading.add("span", "badge").text(kind_of(finding));
    heading.add("code").text(finding.id);
    heading.text(finding.message);
    article.add("p", "minor").text(circumstances_of(finding));
    if (const auto& rule = finding.suppression) {
      article.add("p", "minor").text(absl::StrCat("Suppressed at ", rule->file, ":", rule->line, ": ", rule->reason));
    }

    const Element locations = article.add("div", "locations");
    for (const SourceLocation& location : finding.locations) add_location(locations, location);
    const Element help = article.add("p", "help");
    help.add("strong").text("Fix: ");
    help.text(finding.fix + " ").add("code").text("strictmpi explain " + finding.id);

    if (finding.orders && !finding.orders->replay_command.empty()) {
      const Element replay = article.add("p", "help");
      replay.add("strong").text("Replay: ");
      replay.add("code").text(finding.orders->replay_command);
    }

    const Element figures = article.add("div", "figures");
    add_orders(figures, finding);
    add_wait_graph(figures, finding);
    // The history of a single rank is seldom what a reader wants first, so it starts folded.
    const bool is_folded = involved.size() == 1 && !finding.history.empty() && !finding.id.starts_with("exit.");
    const Element drawer = is_folded ? figures.add("details") : figures;
    if (is_folded) drawer.add("summary").text("Last calls");
    add_timeline(drawer, finding);
  }

  const Report& report_;
  const std::filesystem::path root_;
  std::vector<const Finding*> findings_;
};

}  // namespace

std::string html_report(const Report& report, const FormatSettings& settings) {
  pugi::xml_document document;
  Page(report, settings).fill(Element(document.append_child("div")));
  std::ostringstream content;
  document.save(content, "", pugi::format_raw | pugi::format_no_declaration | pugi::format_no_empty_element_tags);
  return absl::StrCat(kHead, "<style>\n", kPageStyle, "</style>\n</head>\n<body>\n", content.str(), "\n<script>\n",
                      kPageScript, "</script>\n</body>\n</html>\n");
}

}  // namespace strictmpi::reports
