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

// The defaults are in the table.
struct Options {
  std::vector<std::string> reports;
  std::string report_folder;
  std::string source_root;
  bool annotates_github{};
  Count max_findings{};
  std::vector<std::string> suppression_files;
  bool lists_unused_rules{};
  FailOn fail_on{};
  bool halt_on_error{};
  bool debug_on_error{};
  std::optional<int> gdb_rank;
  bool trace{};
  std::string color;
  std::string initial_errhandler;
  Count max_handles{};
  bool single_copy{};
  bool tracks_heap{};
  bool is_buffering_eager{};
  // Zero is never.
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

// An option is at once a flag of mpiexec, an environment variable, and a line of --help and of the manual.
struct Option {
  const char* name;
  // What --help shows for the value. Null for a switch, whose flag takes none.
  const char* placeholder;
  const char* default_value;
  const char* help;
  // Throws UsageError.
  void (*apply)(Options& options, const std::string& value);
  // It concerns only the rank that has it, and MPI_T can change it at any time.
  bool is_changeable = false;

  // "STRICTMPI_FAIL_ON"
  std::string variable() const;
  // That of its variable, or else its default. Null if it has neither.
  const char* initial_value() const;
};

std::span<const Option> option_table();

// Throws UsageError, which names the flag or variable.
void apply_option(const Option& option, const std::string& value, const std::string& given_as, Options& options);

// The option of a STRICTMPI_ variable, or null for any other variable. Throws UsageError for a mistyped one.
const Option* option_of_variable(const std::string& name);

// By its extension. Throws UsageError.
ReportFormat format_of_report(const std::string& path);

// The defaults, with the STRICTMPI_ variables applied. Throws UsageError.
Options options_from_environment();

// The same, read once. A bad value ends the process with a line that says why.
Options& process_options();

}  // namespace strictmpi
