// Parses mpiexec's command line: StrictMPI's options, which come from the table in runtime/config/options.cpp, and the
// flags that scripts pass to MPICH's and Open MPI's launchers.
#pragma once

#include <map>
#include <string>
#include <vector>

#include "mpiexec/hosts.h"
#include "runtime/config/options.h"

namespace strictmpi::mpiexec {

struct Program {
  int ranks = 1;
  std::vector<std::string> words;
  std::map<std::string, std::string> environment = {};
  std::string directory = {};
};

// The prefix of each line of a rank's output.
enum class Tagging { kNone, kAsMpich, kAsOpenMpi };

struct CommandLine {
  enum class Action { kRun, kHelp, kVersion };

  Action action = Action::kRun;
  std::vector<Program> programs;
  Hosts hosts;
  // With zero, the hosts' slots decide how many ranks each host gets.
  int ranks_per_host = 0;
  Options options;
  Tagging tagging = Tagging::kNone;
  // The variables to set for all ranks. Options that were given as flags reach the ranks this way.
  std::map<std::string, std::string> environment;

  int size() const;
  // The programs' words, with ":" between them.
  std::vector<std::string> command() const;
};

// Throws UsageError.
CommandLine parse_command_line(const std::vector<std::string>& arguments);

std::string help_text();

}  // namespace strictmpi::mpiexec
