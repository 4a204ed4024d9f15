#include "mpiexec/exploring.h"

#include <absl/strings/str_cat.h>

#include <random>

#include "exploration/explorer.h"
#include "mpiexec/supervisor.h"
#include "reports/output.h"
#include "reports/output_queue.h"

namespace strictmpi::mpiexec {
namespace {

// A line on the terminal, which the next one replaces.
class ProgressLine {
 public:
  ProgressLine(const ProgressLine&) = delete;
  explicit ProgressLine(const std::string& text) { show("strictmpi: " + text + "\r"); }
  ~ProgressLine() { show(""); }

 private:
  static void show(const std::string& text) {
    if (isatty(STDERR_FILENO) != 0) reports::output_queue().write(STDERR_FILENO, "\r\033[K" + text);
  }
};

// The reports and the recording are written once, for all runs.
Options options_of_one_run(Options options) {
  options.reports.clear();
  options.report_folder.clear();
  return options;
}

exploration::RunResult run_once(const CommandLine& line, monitor::RunPlan plan, Spool& input) {
  monitor::Monitor monitor(options_of_one_run(line.options), {line.command(), line.size()}, std::move(plan));
  const auto output = std::make_shared<SavedOutput>();
  const JobMemory memory = JobMemory::create(line.size());
  Supervisor supervisor(monitor, memory, {line.tagging, &input, output.get()});
  monitor.conclude(supervisor.run(line.programs));
  return {std::make_shared<const monitor::RunLog>(monitor.schedule().take_log()), monitor.report(),
          supervisor.was_interrupted(), [output] { output->show(); }};
}

// The tests of a suite can share a folder, so the name has a random part.
std::string recording_path(const CommandLine& line) {
  if (!line.options.record_file.empty()) return line.options.record_file;
  const std::string program = std::filesystem::path(line.programs.front().words.front()).filename();
  const std::string name = absl::StrCat(program, "-", absl::Hex(std::random_device()(), absl::kZeroPad8), ".replay");
  return std::filesystem::path(line.options.report_folder) / name;
}

// The replay must neither explore, nor write over what the exploration has written.
bool is_left_out_of_replay(std::string_view flag) {
  constexpr std::string_view kNames[] = {"explore", "record", "report", "report-dir"};
  return flag.starts_with('-') && std::ranges::count(kNames, flag.substr(flag.starts_with("--") ? 2 : 1)) > 0;
}

std::string replay_command(const CommandLine& line, const std::vector<std::string>& arguments,
                           const std::string& path) {
  const std::vector<std::string>& first = line.programs.front().words;
  const auto program = std::search(arguments.begin(), arguments.end(), first.begin(), first.end());
  std::vector<std::string> words{"mpiexec", "--replay", path};
  for (auto each = arguments.begin(); each != arguments.end(); ++each) {
    const std::string flag = each->substr(0, each->find('='));
    const bool is_dropped = each < program && is_left_out_of_replay(flag);
    if (!is_dropped) words.push_back(*each);
    if (is_dropped && flag == *each) ++each;
  }
  return reports::shell_text(words);
}

}  // namespace

reports::Report explore_job(const CommandLine& line, const std::vector<std::string>& arguments) {
  Spool input;
  auto run = [&](monitor::RunPlan plan, const std::string& progress) {
    const ProgressLine shown(progress);
    return run_once(line, std::move(plan), input);
  };
  auto save = [&](const monitor::Recording& recording) {
    try {
      const std::string path = recording_path(line);
      monitor::write_recording(path, recording);
      return replay_command(line, arguments, path);
    } catch (const std::system_error& error) {
      reports::print_diagnostic(error.what());
      return std::string();
    }
  };
  return exploration::Explorer(line.options, line.size(), {run, save}).explore();
}

}  // namespace strictmpi::mpiexec
