#pragma once

#include <filesystem>

#include "reports/finding.h"
#include "runtime/job/options.h"

namespace strictmpi::reports {

struct Run {
  // For a shell.
  std::string command_text() const;

  std::vector<std::string> command;
  int size = 0;
  int exit_status = 0;
  // False while the job runs, and so for good if its monitor is killed.
  bool is_finished = true;
  // False if no rank has initialized MPI. That is known when the job has finished.
  bool has_initialized = true;
  // Empty if there is only one.
  std::vector<Host> hosts = {};
};

struct Tally {
  Count errors = 0;
  Count warnings = 0;
  Count suppressed = 0;

  Count total() const { return errors + warnings + suppressed; }
  Count& of(const Finding& finding);
  Tally& operator+=(const Tally& other);
};

// What every format is rendered from.
struct Report {
  // With those that were dropped.
  Tally tally() const;
  bool reaches(FailOn level) const;
  // Whether it failed in a way that its findings do not account for.
  bool has_failed_otherwise(int run) const;

  std::vector<Run> runs;
  std::vector<Finding> findings = {};
  std::vector<Finding> suppressed = {};
  // The distinct findings beyond --max-findings.
  Tally dropped = {};
  std::vector<Suppression> unused_rules = {};
};

bool reaches(const Finding& finding, FailOn level);

// What the formats need to know besides.
struct Setting {
  // Paths inside it are given relative to it.
  std::filesystem::path source_root;
  FailOn fail_on;
};

}  // namespace strictmpi::reports
