#pragma once

#include "reports/report.h"

namespace strictmpi::reports {

// "seen 5 times, on ranks 1-2"
std::string frequency(const Finding& finding);
// "2 errors, 1 warning, 3 suppressed"
std::string totals(const Report& report);
// What a reader has to know besides: that findings were dropped, that a job was killed, that lines need -g.
std::vector<std::string> caveats(const Report& report);

// Whether text for this descriptor is to be coloured, given the value of --color.
bool wants_colour(const std::string& choice, int descriptor);

// Findings as text for a terminal or a log.
class TextReport {
 public:
  // Paths inside `folder` are given relative to it.
  TextReport(bool is_coloured, std::filesystem::path folder) : is_coloured_(is_coloured), folder_(std::move(folder)) {}

  std::string finding(const Finding& finding) const;
  std::string one_line(const Finding& finding) const;
  // Where the ranks stand, which is no finding.
  std::string standings(const std::string& occasion, const std::vector<SourceLocation>& locations) const;
  // One line, for a finding that has recurred since it was shown.
  std::string update(const Finding& finding) const;
  std::string unused_rules(const Report& report) const;
  std::string failed_jobs(const Report& report) const;
  std::string caveats(const Report& report) const;
  std::string summary(const Report& report) const;

 private:
  std::string location(const SourceLocation& location) const;
  std::string last_calls(const Finding& finding) const;
  std::string place(const SourceFrame& frame) const;
  std::string heading(const Finding& finding) const;
  std::string styled(const char* style, const std::string& text) const;

  bool is_coloured_;
  std::filesystem::path folder_;
};

}  // namespace strictmpi::reports
