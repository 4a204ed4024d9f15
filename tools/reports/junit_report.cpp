// Renders a report as JUnit XML, with a test case for each finding and for each job. A finding's case fails if the
// finding reaches --fail-on.

#include <absl/strings/str_cat.h>

#include <pugixml.hpp>
#include <sstream>

#include "generated/catalogue.h"
#include "reports/formats.h"
#include "reports/paths.h"
#include "reports/text_report.h"
#include "runtime/base/printable.h"

namespace strictmpi::reports {
namespace {

void set(pugi::xml_node node, const char* attribute, const std::string& value) {
  node.append_attribute(attribute) = printable(value).c_str();
}

class Suite {
 public:
  Suite(pugi::xml_node node, const FormatSettings& settings)
      : node_(node), settings_(settings), text_(false, settings.source_root) {}

  void add(const Finding& finding, const Report& report) {
    const SourceFrame* frame = own_frame(finding, settings_.source_root);
    const std::string place = frame != nullptr ? " at " + place_of(*frame, settings_.source_root) : "";
    pugi::xml_node test = add_case("strictmpi." + finding.id, finding.id + place);
    if (frame != nullptr && frame->line != 0) {
      set(test, "file", path_within(settings_.source_root, frame->file).value_or(frame->file));
    }
    if (finding.suppression) set(test.append_child("skipped"), "message", finding.suppression->reason);

    const bool fails = reaches(finding, settings_.fail_on);
    pugi::xml_node details = test.append_child(fails ? "failure" : "system-out");
    if (fails) set(details, "message", finding.message);
    if (fails) set(details, "type", finding.id);
    details.text() = text_.finding(finding, tests_of(finding, report)).c_str();
  }

  // A clean job is a test that passes, since Jenkins rejects a file with none.
  void add(const Run& run, bool has_failed_otherwise) {
    pugi::xml_node test = add_case("strictmpi.job", run.name());
    if (!run.is_finished) {
      pugi::xml_node error = test.append_child("error");
      set(error, "message", phrase::unfinished(run.title()));
      if (!run.positions.empty()) error.text() = text_.positions(run).c_str();
    } else if (has_failed_otherwise) {
      set(test.append_child("error"), "message", phrase::job_failed(run.title(), run.exit_status));
    } else if (!run.has_initialized) {
      set(test.append_child("skipped"), "message", phrase::unchecked(run.command_text()));
    }
    std::string unchecked;
    for (const LeftUnchecked& each : run.unchecked) unchecked += printable(describe(each)) + "\n";
    if (!unchecked.empty()) test.append_child("system-out").text() = unchecked.c_str();
  }

  void add_dropped(const Report& report) {
    const bool fails = Report{.runs = {}, .dropped = report.dropped}.reaches(settings_.fail_on);
    pugi::xml_node test = add_case("strictmpi.job", "dropped findings");
    set(test.append_child(fails ? "failure" : "skipped"), "message", phrase::dropped(report.dropped.total()));
  }

  void write_totals(pugi::xml_node to) const {
    auto count = [&](const char* path) { return node_.select_nodes(path).size(); };
    to.append_attribute("name") = "StrictMPI";
    to.append_attribute("tests") = count("testcase");
    to.append_attribute("failures") = count("testcase/failure");
    to.append_attribute("errors") = count("testcase/error");
    if (to == node_) to.append_attribute("skipped") = count("testcase/skipped");
  }

 private:
  // GitLab shows only one of the cases that have the same name.
  pugi::xml_node add_case(const std::string& group, const std::string& name) {
    const int uses = ++uses_[name];
    pugi::xml_node test = node_.append_child("testcase");
    set(test, "classname", group);
    set(test, "name", uses == 1 ? name : absl::StrCat(name, " (", uses, ")"));
    return test;
  }

  pugi::xml_node node_;
  const FormatSettings& settings_;
  const TextReport text_;
  std::map<std::string, int> uses_;
};

}  // namespace

std::string junit_report(const Report& report, const FormatSettings& settings) {
  pugi::xml_document document;
  pugi::xml_node suites = document.append_child("testsuites");
  Suite suite(suites.append_child("testsuite"), settings);

  for (const Finding& finding : report.findings) suite.add(finding, report);
  for (const Finding& finding : report.suppressed) suite.add(finding, report);
  if (report.dropped.total() > 0) suite.add_dropped(report);
  for (int run = 0; run < std::ssize(report.runs); ++run) suite.add(report.runs[run], report.has_failed_otherwise(run));
  suite.write_totals(suites);
  suite.write_totals(suites.first_child());

  std::ostringstream text;
  document.save(text, "  ");
  return text.str();
}

}  // namespace strictmpi::reports
