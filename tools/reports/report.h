// The in-memory report from which every format is rendered: the findings of one job, or of several that `strictmpi
// report` has merged.
#pragma once

#include <filesystem>

#include "reports/finding.h"
#include "runtime/config/options.h"

namespace strictmpi::reports {

// One kind of thing that a job has left unchecked; see errmsgs/unchecked.toml.
struct LeftUnchecked {
  std::string id;
  std::string text;
  bool is_limit = false;
  RankSet ranks = {};
  Count count = 0;
};

// How far --explore has come.
struct Exploration {
  Count runs = 0;
  // The further runs that have checked whether a failure repeats.
  Count confirmations = 0;
  bool is_complete = false;
  bool is_repeatable = true;
  // A sentence that says how the exploration has ended.
  std::string outcome = {};
  // The kinds of choice that the program makes, and the calls at which some have not been tried.
  std::vector<std::string> kinds = {};
  std::vector<SourceLocation> untried = {};
};

// Returns the words, quoted for a shell.
std::string shell_text(const std::vector<std::string>& words);

struct Run {
  // Returns the command, quoted for a shell.
  std::string command_text() const;
  // Returns the label, or else the command.
  std::string name() const { return label.empty() ? command_text() : label; }
  // Returns the label with the command, or only the command.
  std::string title() const { return label.empty() ? command_text() : label + " (" + command_text() + ")"; }

  std::vector<std::string> command;
  int size = 0;
  int exit_status = 0;
  // False while the job runs, and so in the last report of a monitor that was killed.
  bool is_finished = true;
  // False if no rank has initialized MPI, which is known only when the job has finished.
  bool has_initialized = true;
  // Empty if the job has only one host.
  std::vector<Host> hosts = {};
  // A random name, by which a job is recognized in a merged report.
  std::string id = {};
  std::string label = {};
  // Sorted by id.
  std::vector<LeftUnchecked> unchecked = {};
  // Where the ranks of an unfinished job were when it last made no progress.
  std::vector<SourceLocation> positions = {};
  std::optional<Exploration> exploration = std::nullopt;
};

struct Tally {
  Count errors = 0;
  Count warnings = 0;
  Count suppressed = 0;

  Count total() const { return errors + warnings + suppressed; }
  Count& of(const Finding& finding);
  Tally& operator+=(const Tally& other);
};

struct Report {
  // Counts the findings, including the dropped ones.
  Tally tally() const;
  bool reaches(FailOn level) const;
  // Whether the run failed in a way that its findings do not explain.
  bool has_failed_otherwise(int run) const;
  // Returns what all runs together have left unchecked.
  std::vector<LeftUnchecked> unchecked() const;

  std::vector<Run> runs;
  std::vector<Finding> findings = {};
  std::vector<Finding> suppressed = {};
  // The distinct findings beyond --max-findings.
  Tally dropped = {};
  std::vector<Suppression> unused_rules = {};
  // Whether `strictmpi report` has made the report from others.
  bool is_merged = false;
};

bool reaches(const Finding& finding, FailOn level);

// Adds to the entry with the same id, or inserts one in order.
void add_unchecked(std::vector<LeftUnchecked>& list, const LeftUnchecked& added);

// What the formats need to know besides the report.
struct FormatSettings {
  // Paths inside this folder are shown relative to it.
  std::filesystem::path source_root;
  FailOn fail_on;
};

}  // namespace strictmpi::reports
