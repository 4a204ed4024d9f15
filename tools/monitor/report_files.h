// Writes the report files that the options ask for. The files are written when the job starts and kept up to date, so
// that even a monitor that is killed leaves complete files. A pipe or device is written only once, at the end.
#pragma once

#include "reports/files.h"
#include "reports/report.h"

namespace strictmpi::monitor {

class ReportFiles {
 public:
  // Throws std::system_error if a report cannot be written.
  ReportFiles(const Options& options, const reports::Report& report);

  const reports::FormatSettings& settings() const { return settings_; }

  void note_change();
  // Rewrites the files if an update is due. Returns the time at which the next call is due.
  Clock::time_point update();
  // Writes the final reports, and prints an error for each that fails. Returns whether all were written.
  bool write_final() const;

 private:
  struct File {
    ReportFormat format;
    reports::OutputFile output;
  };

  void write_interim();

  const reports::Report& report_;
  const reports::FormatSettings settings_;
  std::vector<File> files_;
  // Updates are spaced so that writing takes only a small share of the monitor's time.
  Clock::time_point earliest_update_;
  Clock::time_point update_at_ = kNever;
};

}  // namespace strictmpi::monitor
