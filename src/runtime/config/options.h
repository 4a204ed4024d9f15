// StrictMPI's options. A single table, in options.cpp, defines each option's name, default, help text and parser.
#pragma once

#include <optional>
#include <span>
#include <stdexcept>
#include <string>
#include <vector>

#include "runtime/base/types.h"

namespace strictmpi {

enum class FailOn { kError, kWarning, kNever };

enum class ReportFormat { kJson, kSarif, kJunit, kHtml };

// The parsed values. The defaults come from the option table, not from the initializers here.
struct Options {
  bool writes_reports() const { return !reports.empty() || !report_folder.empty(); }

  bool explores() const { return explored_runs > 0 && replay_file.empty(); }
  bool records_or_replays() const { return !record_file.empty() || !replay_file.empty(); }

  std::vector<std::string> reports;
  std::string report_folder;
  std::string label;
  std::string source_root;
  bool annotates_github{};
  Count max_findings{};
  std::vector<std::string> suppression_files;
  bool lists_unused_rules{};
  FailOn fail_on{};
  bool halt_on_error{};
  bool debug_on_error{};
  std::optional<int> gdb_rank;
  // Zero if the job is run only once.
  Count explored_runs{};
  std::string record_file;
  std::string replay_file;
  bool trace{};
  std::string color;
  std::string initial_errhandler;
  Count max_handles{};
  bool single_copy{};
  bool tracks_heap{};
  bool reports_unset_data{};
  bool is_pedantic{};
  bool is_buffering_eager{};
  Clock::duration grace{};
  // For each of the three durations, zero means never.
  std::optional<Clock::duration> stall;
  Clock::duration timeout{};
  Clock::duration host_timeout{};
  std::string cluster_launcher;
};

// A mistake in a flag or a variable. Its text is one line for the user.
class UsageError : public std::runtime_error {
 public:
  using std::runtime_error::runtime_error;
};

inline constexpr const char* kExploreNeedsOneHost =
    "--explore needs StrictMPI's own mpiexec, on one host; --record and --replay work across hosts";

// An option is at once a flag of mpiexec, an environment variable, and a line of --help and of the manual.
struct Option {
  const char* name;
  // What --help shows for the value. The pointer is null for a switch, whose flag takes no value.
  const char* placeholder;
  const char* default_value;
  const char* help;
  // Parses the value into `options`. Throws UsageError.
  void (*apply)(Options& options, const std::string& value);
  // Whether MPI_T can change the option at any time. Such an option affects only the rank that has it.
  bool is_changeable = false;

  // Returns the name of the option's variable, such as "STRICTMPI_FAIL_ON".
  std::string variable() const;
  // Returns the value of the option's variable, or else its default, or null if it has neither.
  const char* initial_value() const;
};

std::span<const Option> option_table();

// Throws UsageError, which names the flag or variable.
void apply_option(const Option& option, const std::string& value, const std::string& given_as, Options& options);

// Returns the option of a STRICTMPI_ variable, or null for any other variable. Throws UsageError for a mistyped name.
const Option* option_of_variable(const std::string& name);

// Determines the format from the path's extension. Throws UsageError.
ReportFormat format_of_report(const std::string& path);

// Returns the defaults, with the STRICTMPI_ variables applied. Throws UsageError.
Options options_from_environment();

// Unsets the variables that name a job's own files or rerun it, which an MPI program that it starts must not heed.
void unset_variables_of_one_job();

// Returns this process's options, which are read from the environment once. A bad value ends the process with a line
// that says why.
Options& process_options();

}  // namespace strictmpi
