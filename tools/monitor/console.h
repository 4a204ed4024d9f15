// Prints a job's findings on standard error while the job runs. A new finding is delayed briefly, so that other ranks
// can make it too and it is printed once, with all of them. Later repeats are counted in the summary.
#pragma once

#include "reports/text_report.h"

namespace strictmpi::monitor {

class Console {
 public:
  Console(const Options& options, const reports::Report& report, bool shows_findings);

  const reports::TextReport& text() const { return text_; }

  // Returns the time at which the next call is due.
  Clock::time_point show_due_findings();
  // Prints all delayed findings, and then the text.
  void show(const std::string& text);
  void show_summary();
  // The finding at this index has been removed from the report.
  void forget(std::size_t index);

 private:
  struct Progress {
    Clock::time_point due;
    // Zero until the finding has been printed.
    Count shown_count = 0;
  };

  // Returns the time at which the next finding is due.
  Clock::time_point show_findings_due_by(Clock::time_point time);

  const reports::Report& report_;
  const reports::TextReport text_;
  const bool shows_findings_;
  // Parallel to the report's findings.
  std::vector<Progress> progress_;
};

}  // namespace strictmpi::monitor
