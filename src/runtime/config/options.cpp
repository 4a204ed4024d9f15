#include "runtime/config/options.h"

#include <absl/strings/ascii.h>
#include <absl/strings/match.h>
#include <absl/strings/numbers.h>
#include <absl/strings/str_cat.h>
#include <absl/strings/str_join.h>
#include <absl/strings/str_replace.h>
#include <absl/strings/str_split.h>
#include <unistd.h>

#include <algorithm>
#include <cstdio>

#include "runtime/base/nearest.h"
#include "runtime/config/exit_status.h"
#include "runtime/config/launch_variable.h"

namespace strictmpi {
namespace {

constexpr Count kMostHandles = Count{1} << 24;
constexpr int kMostSeconds = 1000000000;
constexpr Count kMostFindings = 1000000;
constexpr Count kMostRuns = 1000000;

constexpr const char* kPrefix = "STRICTMPI_";
// STRICTMPI_ variables that are not options: those of the compiler wrappers, and the names that people commonly use for
// where a package is installed.
constexpr const char* kOtherVariables[] = {"CC", "CXX", "FC", "ROOT", "DIR", "HOME", "PREFIX", "BIN", "VERSION"};

std::string one_of(const std::string& value, std::initializer_list<const char*> choices) {
  for (const char* choice : choices) {
    if (absl::EqualsIgnoreCase(value, choice)) return choice;
  }
  throw UsageError(absl::StrCat("'", value, "' is not one of ", absl::StrJoin(choices, ", ")));
}

bool is_yes(const std::string& value) {
  bool yes = false;
  if (!absl::SimpleAtob(value, &yes)) throw UsageError(absl::StrCat("'", value, "' is neither yes nor no"));
  return yes;
}

std::optional<ReportFormat> format_by_extension(const std::string& path) {
  if (absl::EndsWithIgnoreCase(path, ".json")) return ReportFormat::kJson;
  if (absl::EndsWithIgnoreCase(path, ".sarif")) return ReportFormat::kSarif;
  if (absl::EndsWithIgnoreCase(path, ".xml")) return ReportFormat::kJunit;
  if (absl::EndsWithIgnoreCase(path, ".html")) return ReportFormat::kHtml;
  return std::nullopt;
}

// Only a colon after an extension separates two paths, since a name that contains the time of day has other colons.
void add_reports(Options& options, const std::string& paths) {
  std::size_t start = 0;
  for (std::size_t colon = paths.find(':'); colon != std::string::npos; colon = paths.find(':', colon + 1)) {
    if (!format_by_extension(paths.substr(start, colon - start))) continue;
    options.reports.push_back(paths.substr(start, colon - start));
    start = colon + 1;
  }
  format_of_report(options.reports.emplace_back(paths.substr(start)));
}

void add_suppression_files(Options& options, const std::string& paths) {
  for (const absl::string_view path : absl::StrSplit(paths, ':', absl::SkipEmpty()))
    options.suppression_files.emplace_back(path);
}

void set_fail_on(Options& options, const std::string& value) {
  const std::string level = one_of(value, {"error", "warning", "never"});
  options.fail_on = FailOn::kError;
  if (level == "warning") options.fail_on = FailOn::kWarning;
  if (level == "never") options.fail_on = FailOn::kNever;
}

Count number(const std::string& value, Count least, Count most) {
  Count parsed = 0;
  if (absl::SimpleAtoi(value, &parsed) && parsed >= least && parsed <= most) return parsed;
  throw UsageError(absl::StrCat("'", value, "' is not a number from ", least, " to ", most));
}

Clock::duration seconds(const std::string& value) {
  double parsed = 0;
  const bool is_valid = absl::SimpleAtod(value, &parsed) && parsed >= 0 && parsed <= kMostSeconds;
  if (!is_valid) throw UsageError(absl::StrCat("'", value, "' is not a number of seconds from 0 to ", kMostSeconds));
  return std::chrono::ceil<Clock::duration>(std::chrono::duration<double>(parsed));
}

void set_timeout(Options& options, const std::string& value) {
  options.timeout = seconds(value);
}

constexpr Option kOptions[] = {
    {"report", "FILE", nullptr,
     "Write reports, separated by colons: .json, .sarif, .xml (JUnit) or .html. The flag can be repeated.",
     add_reports},
    {"report-dir", "DIR", nullptr, "Write a JSON report into this folder, under a name that no other job has.",
     [](Options& options, const std::string& value) { options.report_folder = value; }},
    {"label", "TEXT", nullptr, "The job's name in reports. Unset: the test's name, under ctest, pytest or Meson.",
     [](Options& options, const std::string& value) { options.label = value; }},
    {"annotate", "github|none", "none", "Print the findings as annotations of GitHub Actions too.",
     [](Options& options, const std::string& value) {
       options.annotates_github = one_of(value, {"github", "none"}) == "github";
     }},
    {"source-root", "DIR", nullptr,
     "What paths in reports are relative to. Unset: the checkout, or the working directory.",
     [](Options& options, const std::string& value) { options.source_root = value; }},
    {"max-findings", "N", "1000", "How many distinct errors are kept, and as many warnings. The rest are counted.",
     [](Options& options, const std::string& value) { options.max_findings = number(value, 1, kMostFindings); }},
    {"suppress", "FILE", nullptr, "Apply the rules of these files, separated by colons. The flag can be repeated.",
     add_suppression_files},
    {"list-unused", nullptr, "no", "Print the suppression rules that have matched nothing.",
     [](Options& options, const std::string& value) { options.lists_unused_rules = is_yes(value); }},
    {"fail-on", "error|warning|never", "error", "The least severe finding that makes the exit status 66.", set_fail_on},
    {"halt-on-error", nullptr, "no", "End the job at the first error, even one that the program could survive.",
     [](Options& options, const std::string& value) { options.halt_on_error = is_yes(value); }, true},
    {"debug-on-error", nullptr, "no", "Hold the job at the first finding that would fail it, for gdb to attach.",
     [](Options& options, const std::string& value) { options.debug_on_error = is_yes(value); }},
    {"gdb", "RANK", nullptr, "Run this rank under gdb, which gets the terminal and stops at each finding.",
     [](Options& options, const std::string& value) { options.gdb_rank = number(value, 0, kMaxRanks - 1); }},
    {"explore", "RUNS", nullptr, "Run the job up to this often, each time with other legal choices; 0 is off.",
     [](Options& options, const std::string& value) { options.explored_runs = number(value, 0, kMostRuns); }},
    {"record", "FILE", nullptr, "Save the run's free choices. With --explore, those of the first failing run.",
     [](Options& options, const std::string& value) { options.record_file = value; }},
    {"replay", "FILE", nullptr, "Make the choices that --record has saved. This turns --explore off.",
     [](Options& options, const std::string& value) { options.replay_file = value; }},
    {"buffering", "strict|eager", "strict",
     "With eager, standard sends of up to 64 KiB complete at once, as on common MPIs.",
     [](Options& options, const std::string& value) {
       options.is_buffering_eager = one_of(value, {"strict", "eager"}) == "eager";
     },
     true},
    {"stall", "SECONDS", nullptr,
     "Show what each rank is doing when no message has moved for this long; 0 is never. Unset: 10, if all wait or "
     "poll.",
     [](Options& options, const std::string& value) { options.stall = seconds(value); }},
    {"timeout", "SECONDS", nullptr,
     "End and fail a job that runs for this long; 0 is never. MPIEXEC_TIMEOUT is read too.", set_timeout},
    {"grace", "SECONDS", "5", "How long the other ranks may run on after one has failed or some have deadlocked.",
     [](Options& options, const std::string& value) { options.grace = seconds(value); }},
    {"host-timeout", "SECONDS", "20",
     "End a job in which one host has not heard from another for this long; 0 is never.",
     [](Options& options, const std::string& value) { options.host_timeout = seconds(value); }},
    {"cluster-launcher", "auto|srun|hydra|openmpi", "auto", "What mpiexec hands a job on several hosts to.",
     [](Options& options, const std::string& value) {
       options.cluster_launcher = one_of(value, {"auto", "srun", "hydra", "openmpi"});
     }},
    {"trace", nullptr, "no", "Print each call's entry and exit, with its arguments, on standard error.",
     [](Options& options, const std::string& value) { options.trace = is_yes(value); }, true},
    {"color", "auto|always|never", "auto", "Colour the findings. With auto: on a terminal, unless NO_COLOR is set.",
     [](Options& options, const std::string& value) {
       options.color = one_of(value, {"auto", "always", "never"});
     }},
    {"initial-errhandler", "NAME", "mpi_errors_are_fatal",
     "The error handler that a program starts with: also mpi_errors_abort or mpi_errors_return.",
     [](Options& options, const std::string& value) {
       options.initial_errhandler = one_of(value, {"mpi_errors_are_fatal", "mpi_errors_abort", "mpi_errors_return"});
     }},
    {"max-handles", "N", "16777216", "How many objects of one kind a rank can have at a time.",
     [](Options& options, const std::string& value) { options.max_handles = number(value, 1, kMostHandles); }},
    {"single-copy", "yes|no", "yes", "Read large messages straight from the sender's memory, where that is allowed.",
     [](Options& options, const std::string& value) { options.single_copy = is_yes(value); }},
    {"track-heap", "yes|no", "yes", "Follow malloc and free, to check buffers against their heap blocks.",
     [](Options& options, const std::string& value) { options.tracks_heap = is_yes(value); }},
    {"uninitialized", nullptr, "no", "Warn of elements that are sent, reduced or written, but were never set.",
     [](Options& options, const std::string& value) { options.reports_unset_data = is_yes(value); }, true},
    {"pedantic", nullptr, "no", "Also check the rules that working programs break, and that no common MPI enforces.",
     [](Options& options, const std::string& value) { options.is_pedantic = is_yes(value); }},
};

const char* value_of(const Option& option, const std::string& variable) {
  const char* value = std::getenv(variable.c_str());
  return value == nullptr || *value == '\0' ? option.default_value : value;
}

void apply_variable(const Option& option, const std::string& variable, Options& options) {
  if (const char* value = value_of(option, variable)) apply_option(option, value, variable, options);
}

// MPIEXEC_TIMEOUT comes from MPICH's launcher, for which a negative value means no timeout.
constexpr Option kCommonTimeout{"", "", nullptr, "", [](Options& options, const std::string& value) {
                                  if (!value.starts_with('-')) set_timeout(options, value);
                                }};

Options options_or_exit() {
  try {
    return options_from_environment();
  } catch (const UsageError& error) {
    std::fprintf(stderr, "strictmpi: %s\n", error.what());
    _exit(kUsageStatus);
  }
}

}  // namespace

std::string Option::variable() const {
  return kPrefix + absl::AsciiStrToUpper(absl::StrReplaceAll(name, {{"-", "_"}}));
}

const char* Option::initial_value() const {
  return value_of(*this, variable());
}

std::span<const Option> option_table() {
  return kOptions;
}

void apply_option(const Option& option, const std::string& value, const std::string& given_as, Options& options) {
  try {
    option.apply(options, value);
  } catch (const UsageError& error) {
    throw UsageError(absl::StrCat(given_as, ": ", error.what()));
  }
}

const Option* option_of_variable(const std::string& name) {
  if (!name.starts_with(kPrefix) || name == kLaunchVariable || name == kClockRateVariable) return nullptr;
  const Option* option = std::ranges::find(kOptions, name, &Option::variable);
  if (option != std::end(kOptions)) return option;

  std::vector<std::string> known;
  std::ranges::transform(kOptions, std::back_inserter(known), &Option::variable);
  for (const char* other : kOtherVariables) known.push_back(absl::StrCat(kPrefix, other));
  if (std::ranges::count(known, name) > 0) return nullptr;
  throw UsageError(unknown_name("variable", name, known));
}

ReportFormat format_of_report(const std::string& path) {
  if (const std::optional<ReportFormat> format = format_by_extension(path)) return *format;
  throw UsageError(absl::StrCat("'", path, "' has no known format: its name must end in .json, .sarif, .xml or .html"));
}

Options options_from_environment() {
  for (char** entry = environ; entry != nullptr && *entry != nullptr; ++entry) {
    const std::string_view setting(*entry);
    option_of_variable(std::string(setting.substr(0, setting.find('='))));
  }
  Options options;
  apply_variable(kCommonTimeout, "MPIEXEC_TIMEOUT", options);
  for (const Option& option : kOptions) apply_variable(option, option.variable(), options);
  return options;
}

void unset_variables_of_one_job() {
  for (const char* name : {"REPORT", "RECORD", "REPLAY", "EXPLORE"}) unsetenv(absl::StrCat(kPrefix, name).c_str());
}

Options& process_options() {
  static auto* const options = new Options(options_or_exit());
  return *options;
}

}  // namespace strictmpi
