#pragma once

#include <map>
#include <string>
#include <vector>

#include "mpiexec/hosts.h"
#include "runtime/job/options.h"

namespace strictmpi::mpiexec {

struct Program {
  int ranks = 1;
  std::vector<std::string> words;
  std::map<std::string, std::string> environment = {};
  std::string directory = {};
};

// What stands before each line of output.
enum class Tagging { kNone, kAsMpich, kAsOpenMpi };

struct CommandLine {
  enum class Action { kRun, kHelp, kVersion };

  Action action = Action::kRun;
  std::vector<Program> programs;
  Hosts hosts;
  // Zero leaves it to the hosts' slots.
  int ranks_per_host = 0;
  Options options;
  Tagging tagging = Tagging::kNone;
  // For all ranks. Some pass the flags on to them.
  std::map<std::string, std::string> environment;

  int size() const;
  // The programs' words, with ":" between them.
  std::vector<std::string> command() const;
};

// Throws UsageError.
CommandLine parse_command_line(const std::vector<std::string>& arguments);

std::string help_text();

}  // namespace strictmpi::mpiexec
