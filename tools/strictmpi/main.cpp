// The command line of the `strictmpi` tool, which is parsed with CLI11 and dispatched to commands.h.

#include <CLI/CLI.hpp>

#include "reports/tool_main.h"
#include "runtime/base/nearest.h"
#include "strictmpi/commands.h"

namespace strictmpi::command {
namespace {

// Adds one of mpiexec's options to a subcommand, with its meaning and help from the table of options.
void share_option(CLI::App& command, const char* name, Options& options) {
  const Option& option = *std::ranges::find(option_table(), std::string_view(name), &Option::name);
  const std::string flag = std::string("--") + name;
  auto apply = [&option, &options, flag](const std::string& value) { apply_option(option, value, flag, options); };
  if (option.placeholder == nullptr) {
    command.add_flag_callback(
        flag, [apply] { apply("yes"); }, option.help);
  } else {
    command.add_option(flag, option.help)->type_name(option.placeholder)->take_all()->each(apply);
  }
}

// Throws an error that suggests a known name. CLI11 would only say that the word was not expected.
void refuse_unknown_words(const CLI::App& app) {
  const CLI::App& command = app.get_subcommands().empty() ? app : *app.get_subcommands().front();
  if (app.remaining(true).empty()) return;
  const std::string word = app.remaining(true).front();
  std::vector<std::string> known;
  for (const CLI::Option* option : command.get_options()) {
    for (const std::string& name : option->get_lnames()) known.push_back("--" + name);
  }
  for (const CLI::App* each : command.get_subcommands(nullptr)) known.push_back(each->get_name());
  throw UsageError(unknown_name(word.starts_with('-') ? "flag" : "word", word, known));
}

class CommandLine {
 public:
  CommandLine() {
    // The reports that STRICTMPI_REPORT names belong to the jobs, and must not be overwritten.
    options_.reports.clear();
    app_.allow_extras()->require_subcommand(0, 1);
    app_.set_version_flag("--version", "strictmpi (StrictMPI) " STRICTMPI_VERSION);

    report_ = add_merging_command("report", "Merge JSON reports, print a summary, and exit by --fail-on.");
    auto add_output = [this](const std::string& path) {
      format_of_report(path);
      options_.reports.push_back(path);
    };
    report_
        ->add_option("-o,--output", "Write the merged report: .json, .sarif, .xml or .html. The flag can be repeated.")
        ->type_name("FILE")
        ->take_all()
        ->each(add_output);
    report_->add_flag("--stacks", shows_stacks_, "Print each finding in full, and not as one line.");
    for (const char* name : {"fail-on", "suppress", "list-unused", "annotate", "max-findings", "color"})
      share_option(*report_, name, options_);

    baseline_ = add_merging_command("baseline", "Write rules that suppress the findings of JSON reports.");
    baseline_->add_option("-o,--output", baseline_file_, "The suppression file. Default: standard output.")
        ->type_name("FILE");

    baseline_->add_flag("--skip-incomplete", skips_incomplete_,
                        "Leave out the reports that are unfinished or have dropped findings.");
    explain_ = app_.add_subcommand("explain", "Show a finding's rule and fix, with a wrong and a fixed program.");
    explain_->add_option("ID", id_, "Such as type.mismatch.")->required();
    checks_ = app_.add_subcommand("checks", "List all findings.");
    run_ = app_.add_subcommand("run",
                               "After a cluster's launcher: run a program as a rank, whatever MPI it was built for.");
    run_->add_option("PROGRAM", program_, "The program and its arguments.")->required();
  }

  int run(int argc, char** argv) {
    // The program's words are not ours to parse.
    if (argc > 2 && argv[1] == run_->get_name() && argv[2][0] != '-') return command::run({argv + 2, argv + argc});
    try {
      app_.parse(argc, argv);
    } catch (const CLI::Success& request) {
      return app_.exit(request);
    }
    refuse_unknown_words(app_);
    if (report_->parsed()) return report(inputs_, options_, shows_stacks_);
    if (baseline_->parsed()) return baseline(inputs_, baseline_file_, options_, skips_incomplete_);
    if (explain_->parsed()) return explain(id_);
    if (checks_->parsed()) return list_checks();
    if (run_->parsed()) return command::run(program_);
    throw UsageError("a command is needed: report, baseline, explain, checks or run (see --help)");
  }

 private:
  CLI::App* add_merging_command(const char* name, const char* description) {
    CLI::App* command = app_.add_subcommand(name, description);
    command->add_option("REPORTS", inputs_, "JSON reports, or folders of them.")->required()->type_name("PATH");
    share_option(*command, "source-root", options_);
    return command;
  }

  CLI::App app_{"Works with StrictMPI's findings and reports.", "strictmpi"};
  CLI::App* report_;
  CLI::App* baseline_;
  CLI::App* explain_;
  CLI::App* checks_;
  CLI::App* run_;
  Options options_ = options_from_environment();
  std::vector<std::string> inputs_;
  std::string baseline_file_;
  std::string id_;
  std::vector<std::string> program_;
  bool shows_stacks_ = false;
  bool skips_incomplete_ = false;
};

}  // namespace
}  // namespace strictmpi::command

int main(int argc, char** argv) {
  return strictmpi::reports::run_tool([=] { return strictmpi::command::CommandLine().run(argc, argv); });
}
