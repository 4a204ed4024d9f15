// Renders findings as text for a terminal or a log, in the style of a compiler's diagnostics: a heading, each location
// with its stack and notes, and the fix. The functions only return text, which monitor/console.h prints during a job.
#pragma once

#include "reports/report.h"

namespace strictmpi::reports {

// "seen 5 times, on ranks 1-2"
std::string frequency(const Finding& finding);
// "2 errors, 1 warning, 3 suppressed"
std::string totals(const Report& report);
// "in halo-2d, halo-3d and 4 more". Returns an empty string if no job of the finding has a label.
std::string tests_of(const Finding& finding, const Report& report);
// "not checked on rank 1: ..."
std::string describe(const LeftUnchecked& unchecked);
// Returns a line for each thing that a reader has to know besides the findings: that findings were dropped, that a job
// was killed, that source lines need -g.
std::vector<std::string> caveats(const Report& report);

// Whether text for this descriptor is to be coloured, given the value of --color.
bool wants_colour(const std::string& choice, int descriptor);

class TextReport {
 public:
  // Paths inside `folder` are given relative to it.
  TextReport(bool is_coloured, std::filesystem::path folder) : is_coloured_(is_coloured), folder_(std::move(folder)) {}

  // `tests` is the result of tests_of(), for a report of a test suite.
  std::string finding(const Finding& finding, const std::string& tests = "") const;
  std::string one_line(const Finding& finding, const std::string& tests) const;
  // Renders where the ranks are, under the heading `reason`. The text is no finding.
  std::string wait_states(const std::string& reason, const std::vector<SourceLocation>& locations) const;
  // Renders one line for a finding that has recurred since it was shown.
  std::string update(const Finding& finding) const;
  std::string unused_rules(const Report& report) const;
  std::string failed_jobs(const Report& report) const;
  // Renders where the ranks of an unfinished job were last seen, if that is known.
  std::string positions(const Run& run) const;
  std::string caveats(const Report& report) const;
  std::string summary(const Report& report) const;

 private:
  std::string location(const SourceLocation& location) const;
  std::string locations(const Finding& finding) const;
  std::string last_calls(const Finding& finding) const;
  std::string place(const SourceFrame& frame) const;
  std::string heading(const Finding& finding) const;
  std::string styled(const char* style, const std::string& text) const;

  bool is_coloured_;
  std::filesystem::path folder_;
};

}  // namespace strictmpi::reports
