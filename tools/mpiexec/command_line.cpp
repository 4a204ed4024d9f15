#include "mpiexec/command_line.h"

#include <absl/strings/numbers.h>
#include <absl/strings/str_cat.h>
#include <absl/strings/str_join.h>

#include <algorithm>
#include <filesystem>

#include "runtime/base/nearest.h"
#include "runtime/transport/job_memory.h"

namespace strictmpi::mpiexec {
namespace {

enum class Meaning {
  kHelp,
  kVersion,
  kRanks,
  kHosts,
  kHostFile,
  kRanksPerHost,
  kExport,
  kOwnVariable,
  kVariable,
  kOwnDirectory,
  kMpichTags,
  kOpenMpiTags,
  kNothing
};

// A flag that comes from other launchers, and so is not in the table of options.
struct LauncherFlag {
  std::vector<std::string> spellings;
  std::vector<const char*> values;
  Meaning meaning;
  const char* help = nullptr;
};

const std::vector<LauncherFlag>& launcher_flags() {
  using enum Meaning;
  static const std::vector<LauncherFlag> flags = {
      {{"-n", "-np"}, {"RANKS"}, kRanks, "How many ranks run the program. Default: 1."},
      {{"-host", "-hosts", "-H"}, {"HOST[:SLOTS],..."}, kHosts, "Run on these hosts, through a cluster's launcher."},
      {{"-hostfile", "-machinefile", "-f"},
       {"FILE"},
       kHostFile,
       "The same, with a line for each: HOST[:SLOTS] or HOST slots=N."},
      {{"-ppn", "-npernode", "-N"}, {"RANKS"}, kRanksPerHost, "How many ranks each host gets, whatever its slots."},
      {{"-x"}, {"NAME[=VALUE]"}, kExport, "Set a variable for all ranks. On one host, they inherit all others."},
      {{"-genv"}, {"NAME", "VALUE"}, kVariable, "The same."},
      {{"-env"}, {"NAME", "VALUE"}, kOwnVariable, "The same for the ranks of this program."},
      {{"-wdir", "-wd"}, {"DIR"}, kOwnDirectory, "Start this program, and those after it, in that directory."},
      {{"-l", "-prepend-rank"}, {}, kMpichTags, "Begin each line of output with its rank, as in [0]."},
      {{"--tag-output"}, {}, kOpenMpiTags, "The same, as in [1,0]<stdout>:."},
      {{"--help", "-h"}, {}, kHelp, "Show this."},
      {{"--version", "-V"}, {}, kVersion, "Show the version."},
      {{"--oversubscribe", "--allow-run-as-root", "--use-hwthread-cpus", "--report-bindings", "--quiet", "-q",
        "-genvall", "-envall"},
       {},
       kNothing},
      {{"--bind-to", "--map-by", "--rank-by", "-launcher", "-bootstrap", "--prefix"}, {"VALUE"}, kNothing},
      {{"--mca", "--gmca", "--prtemca", "--pmixmca"}, {"NAME", "VALUE"}, kNothing},
  };
  return flags;
}

std::string without_dashes(const std::string& flag) {
  return flag.substr(flag.starts_with("--") ? 2 : 1);
}

std::vector<std::string> all_spellings() {
  std::vector<std::string> spellings;
  for (const Option& option : option_table()) spellings.push_back(absl::StrCat("--", option.name));
  for (const LauncherFlag& flag : launcher_flags())
    spellings.insert(spellings.end(), flag.spellings.begin(), flag.spellings.end());
  return spellings;
}

// A flag can have one dash or two, and its value after "=" or as the next word. Flags end at a program's name.
class Parser {
 public:
  explicit Parser(const std::vector<std::string>& arguments) : next_(arguments.begin()), end_(arguments.end()) {}

  CommandLine parse() {
    line_.options = options_from_environment();
    // A repeatable flag replaces the value of its environment variable, as other flags do, rather than add to it.
    const Options inherited = line_.options;
    line_.options.reports.clear();
    line_.options.suppression_files.clear();
    do {
      parse_program();
    } while (line_.action == CommandLine::Action::kRun && next_ != end_ && *next_++ == ":");
    if (line_.action != CommandLine::Action::kRun) return line_;
    if (line_.options.reports.empty()) line_.options.reports = inherited.reports;
    if (line_.options.suppression_files.empty()) line_.options.suppression_files = inherited.suppression_files;

    if (line_.size() > kMaxRanks) throw UsageError(absl::StrCat("a job can have at most ", kMaxRanks, " ranks"));
    if (line_.options.gdb_rank >= line_.size())
      throw UsageError(absl::StrCat("--gdb: the last rank is ", line_.size() - 1));
    return line_;
  }

 private:
  void parse_program() {
    Program program;
    if (!line_.programs.empty()) program.directory = line_.programs.back().directory;
    while (next_ != end_ && next_->starts_with('-')) {
      const std::string word = *next_++;
      if (word == "--") break;
      parse_flag(word, program);
      if (line_.action != CommandLine::Action::kRun) return;
    }
    while (next_ != end_ && *next_ != ":") program.words.push_back(*next_++);
    if (program.words.empty()) throw UsageError("no program to run (see --help)");
    line_.programs.push_back(std::move(program));
  }

  void parse_flag(const std::string& word, Program& program) {
    const std::size_t equals = word.find('=');
    flag_ = word.substr(0, equals);
    attached_ = equals == std::string::npos ? std::nullopt : std::optional(word.substr(equals + 1));
    const std::string name = without_dashes(flag_);
    if (const auto option = std::ranges::find(option_table(), name, &Option::name); option != option_table().end()) {
      return set_variable(option->variable(),
                          option->placeholder != nullptr ? take_value() : attached_.value_or("yes"));
    }
    for (const LauncherFlag& flag : launcher_flags()) {
      if (std::ranges::count(flag.spellings, name, without_dashes) > 0) return apply_flag(flag, program);
    }
    throw UsageError(unknown_name("flag", flag_, all_spellings()));
  }

  void apply_flag(const LauncherFlag& flag, Program& program) {
    switch (flag.meaning) {
      case Meaning::kHelp:
        line_.action = CommandLine::Action::kHelp;
        return;
      case Meaning::kVersion:
        line_.action = CommandLine::Action::kVersion;
        return;
      case Meaning::kRanks:
        program.ranks = parse_ranks(take_value());
        return;
      case Meaning::kHosts:
      case Meaning::kHostFile:
        return add_hosts(flag.meaning == Meaning::kHosts ? parse_host_list : read_host_file);
      case Meaning::kRanksPerHost:
        line_.ranks_per_host = parse_ranks(take_value());
        return;
      case Meaning::kExport:
      case Meaning::kVariable:
      case Meaning::kOwnVariable:
        return parse_variable(flag.meaning, program);
      case Meaning::kOwnDirectory:
        program.directory = take_value();
        if (std::error_code error; std::filesystem::is_directory(program.directory, error)) return;
        throw UsageError(absl::StrCat(flag_, ": '", program.directory, "' is no directory"));
      case Meaning::kMpichTags:
      case Meaning::kOpenMpiTags:
        line_.tagging = flag.meaning == Meaning::kMpichTags ? Tagging::kAsMpich : Tagging::kAsOpenMpi;
        return;
      case Meaning::kNothing:
        for (std::size_t value = 0; value < flag.values.size(); ++value) take_value();
    }
  }

  // MPICH's launcher takes NAME=VALUE as one word too.
  void parse_variable(Meaning meaning, Program& program) {
    const std::string word = take_value();
    const std::size_t equals = word.find('=');
    const std::string name = word.substr(0, equals);
    if (name.empty()) throw UsageError(flag_ + " needs the name of a variable");
    if (equals == std::string::npos && meaning == Meaning::kExport) {
      if (const char* value = std::getenv(name.c_str())) line_.environment.try_emplace(name, value);
      return;
    }
    const std::string value = equals != std::string::npos ? word.substr(equals + 1) : take_value();
    // An option applies to the whole job, even if it is set with -env.
    if (meaning != Meaning::kOwnVariable || option_of_variable(name) != nullptr) return set_variable(name, value);
    program.environment[name] = value;
  }

  void set_variable(const std::string& name, const std::string& value) {
    if (const Option* option = option_of_variable(name)) apply_option(*option, value, flag_, line_.options);
    line_.environment[name] = value;
  }

  void add_hosts(Hosts (*read)(const std::string&)) {
    const std::string value = take_value();
    try {
      std::ranges::move(read(value), std::back_inserter(line_.hosts));
    } catch (const UsageError& error) {
      throw UsageError(absl::StrCat(flag_, ": ", error.what()));
    }
  }

  int parse_ranks(const std::string& value) const {
    int ranks = 0;
    if (absl::SimpleAtoi(value, &ranks) && ranks >= 1 && ranks <= kMaxRanks) return ranks;
    throw UsageError(absl::StrCat(flag_, ": '", value, "' is not a number from 1 to ", kMaxRanks));
  }

  std::string take_value() {
    if (attached_) return *std::exchange(attached_, std::nullopt);
    if (next_ == end_) throw UsageError(flag_ + " needs a value");
    return *next_++;
  }

  std::vector<std::string>::const_iterator next_;
  const std::vector<std::string>::const_iterator end_;
  std::string flag_;
  std::optional<std::string> attached_;
  CommandLine line_;
};

}  // namespace

int CommandLine::size() const {
  int total = 0;
  for (const Program& program : programs) total += program.ranks;
  return total;
}

std::vector<std::string> CommandLine::command() const {
  std::vector<std::string> words;
  for (const Program& program : programs) {
    if (!words.empty()) words.emplace_back(":");
    words.insert(words.end(), program.words.begin(), program.words.end());
  }
  return words;
}

CommandLine parse_command_line(const std::vector<std::string>& arguments) {
  return Parser(arguments).parse();
}

std::string help_text() {
  std::string text = R"(Usage: mpiexec [FLAGS] [-n RANKS] PROGRAM [ARGUMENTS] [: [-n RANKS] PROGRAM [ARGUMENTS]]...

Runs an MPI job, and reports the mistakes that it makes.

)";
  for (const LauncherFlag& flag : launcher_flags()) {
    absl::StrAppend(&text, "  ", absl::StrJoin(flag.spellings, ", "));
    for (const char* value : flag.values) absl::StrAppend(&text, " ", value);
    absl::StrAppend(&text, "\n      ",
                    flag.help != nullptr ? flag.help : "Accepted, for scripts that pass them, and ignored.", "\n");
  }
  for (const Option& option : option_table()) {
    absl::StrAppend(&text, "  --", option.name);
    if (option.placeholder != nullptr) absl::StrAppend(&text, " ", option.placeholder);
    absl::StrAppend(&text, "\n      ", option.help, "\n      Variable: ", option.variable(), ".");
    if (option.default_value != nullptr) absl::StrAppend(&text, " Default: ", option.default_value, ".");
    text += "\n";
  }
  return text + R"(
Exit status: the program's own if it fails by itself; 66 if a finding reaches --fail-on, or
the job has to be ended; 70 for a bug in StrictMPI itself; else 0.
)";
}

}  // namespace strictmpi::mpiexec
