#include "mpiexec/hand_over.h"

#include <absl/strings/numbers.h>
#include <absl/strings/str_cat.h>
#include <absl/strings/str_join.h>

#include <algorithm>

#include "mpiexec/other_mpis.h"
#include "mpiexec/processes.h"

namespace strictmpi::mpiexec {
namespace {

using Words = std::vector<std::string>;

void append(Words& words, const Words& more) {
  words.insert(words.end(), more.begin(), more.end());
}

int slurm_count(const char* variable) {
  const char* text = std::getenv(variable);
  int count = 0;
  return text != nullptr && absl::SimpleAtoi(text, &count) ? count : 0;
}

// Whether to spread the job over a Slurm allocation. An mpiexec that is one of several tasks of a step is meant to stay
// on its node.
bool has_slurm_nodes() {
  return slurm_count("SLURM_JOB_NUM_NODES") > 1 && slurm_count("SLURM_STEP_NUM_TASKS") <= 1;
}

// The launchers differ in how they set a program's variables and directory, and `env` does not.
Words rank_command(const Program& program) {
  Words words;
  if (!program.directory.empty() || !program.environment.empty()) words = {"env"};
  if (!program.directory.empty()) words.push_back("--chdir=" + std::filesystem::absolute(program.directory).string());
  for (const auto& [name, value] : program.environment) words.push_back(absl::StrCat(name, "=", value));
  append(words, {installation_prefix() / "bin/strictmpi", "run"});
  append(words, program.words);
  return words;
}

void append_programs(Words& words, const CommandLine& line, const Words& for_each) {
  for (const Program& program : line.programs) {
    if (&program != line.programs.data()) words.emplace_back(":");
    append(words, {"-n", std::to_string(program.ranks)});
    append(words, for_each);
    append(words, rank_command(program));
  }
}

std::string with_slots(const Hosts& hosts) {
  return absl::StrJoin(hosts, ",",
                       [](std::string* text, const auto& host) { absl::StrAppend(text, host.name, ":", host.slots); });
}

Words for_hydra(const CommandLine& line, const Hosts& hosts) {
  Words words;
  if (!hosts.empty()) words = {"-hosts", with_slots(hosts)};
  if (hosts.empty() && line.ranks_per_host > 0) words = {"-ppn", std::to_string(line.ranks_per_host)};
  if (line.tagging != Tagging::kNone) words.emplace_back("-prepend-rank");
  append_programs(words, line, {});
  return words;
}

Words for_open_mpi(const CommandLine& line, const Hosts& hosts, const Words& tag_output) {
  // PRRTE deprecates --oversubscribe and --npernode, and both launchers take a mapping.
  const bool is_by_count = hosts.empty() && line.ranks_per_host > 0;
  const std::string mapping = is_by_count ? absl::StrCat("ppr:", line.ranks_per_host, ":node") : "slot";
  Words words = {"--map-by", mapping + ":OVERSUBSCRIBE", "--bind-to", "none"};
  if (geteuid() == 0) words.emplace_back("--allow-run-as-root");
  if (!hosts.empty()) append(words, {"--host", with_slots(hosts)});
  if (line.tagging != Tagging::kNone) append(words, tag_output);

  // Open MPI's launcher passes only the named variables on to other hosts.
  Words names = {"PATH", "LD_LIBRARY_PATH", "FI_PROVIDER", "FI_NET_IFACE", "FI_TCP_IFACE"};
  append(names, {"ASAN_OPTIONS", "LSAN_OPTIONS", "TSAN_OPTIONS", "UBSAN_OPTIONS"});
  for (const Option& option : option_table()) names.push_back(option.variable());
  for (const auto& [name, value] : line.environment) names.push_back(name);
  Words exports;
  for (const std::string& name : names) {
    if (std::getenv(name.c_str()) != nullptr) append(exports, {"-x", name});
  }
  append_programs(words, line, exports);
  return words;
}

Words for_prterun(const CommandLine& line, const Hosts& hosts) {
  return for_open_mpi(line, hosts, {"--output", "tag"});
}

Words for_orterun(const CommandLine& line, const Hosts& hosts) {
  return for_open_mpi(line, hosts, {"--tag-output"});
}

// The pmi2 plugin is chosen because Slurm always builds it.
Words for_srun(const CommandLine& line, const Hosts& hosts) {
  // Our options travel as variables, and after `sbatch --export=NONE`, srun passes on none unless it is told to.
  Words words = {"--mpi=pmi2", "--overcommit", "--export=ALL", absl::StrCat("--ntasks=", line.size())};
  Words host_of_each;
  for (const HostEntry& host : hosts) host_of_each.insert(host_of_each.end(), host.slots, host.name);
  if (!hosts.empty()) {
    // srun counts the nodes of this list itself, and refuses --nodes with it.
    append(words, {"--distribution=arbitrary", "--nodelist=" + absl::StrJoin(host_of_each, ",")});
  } else {
    if (line.ranks_per_host > 0) words.push_back(absl::StrCat("--ntasks-per-node=", line.ranks_per_host));
    const int per_host = std::max(line.ranks_per_host, 1);
    const int most_nodes = (line.size() + per_host - 1) / per_host;
    if (most_nodes < slurm_count("SLURM_JOB_NUM_NODES")) words.push_back(absl::StrCat("--nodes=", most_nodes));
  }
  if (line.tagging != Tagging::kNone) words.emplace_back("--label");
  append(words, {"--input=0"});
  append(words, rank_command(line.programs.front()));
  return words;
}

struct ClusterLauncher {
  std::string name;
  // The program is never `mpiexec` or `mpirun`, which could be ours.
  std::string program;
  const char* advice;
  Words (*arguments)(const CommandLine&, const Hosts&);
};

std::vector<ClusterLauncher> launchers_for(const CommandLine& line) {
  const std::string& choice = line.options.cluster_launcher;
  std::vector<ClusterLauncher> launchers = {
      {"srun", "srun", "Slurm's srun (on Debian, slurm-client)", for_srun},
      {"hydra", "mpiexec.hydra", "Hydra (on Debian, mpich)", for_hydra},
      {"openmpi", "prterun", "Open MPI's launcher prterun", for_prterun},
      {"openmpi", "orterun", "its older orterun (on Debian, openmpi-bin)", for_orterun}};
  if (choice == "srun" && line.programs.size() > 1) throw UsageError("srun cannot be handed a job of several programs");
  const bool suits_srun = slurm_count("SLURM_JOB_NUM_NODES") > 0 && line.programs.size() == 1;
  std::erase_if(launchers, [&](const ClusterLauncher& launcher) {
    return choice == "auto" ? launcher.name == "srun" && !suits_srun : launcher.name != choice;
  });
  return launchers;
}

// A flag that was repeated has left only its last value in its variable.
void export_lists(const Options& options) {
  setenv("STRICTMPI_REPORT", absl::StrJoin(options.reports, ":").c_str(), 1);
  setenv("STRICTMPI_SUPPRESS", absl::StrJoin(options.suppression_files, ":").c_str(), 1);
}

}  // namespace

void hand_over_if_on_other_hosts(const CommandLine& line) {
  const Hosts hosts = line.hosts.empty() ? Hosts() : place_ranks(line.hosts, line.size(), line.ranks_per_host);
  const bool needs_others =
      hosts.empty() ? has_slurm_nodes() && line.size() > 1 : !std::ranges::all_of(hosts, is_this_host);
  if (!needs_others) return;

  if (line.options.explores()) throw UsageError(kExploreNeedsOneHost);
  export_lists(line.options);
  Words advice;
  for (const ClusterLauncher& launcher : launchers_for(line)) {
    Words words = {launcher.program};
    append(words, launcher.arguments(line, hosts));
    execute_from_path(std::move(words));
    advice.emplace_back(launcher.advice);
  }
  throw UsageError("a job on other hosts needs a cluster's launcher on the PATH: install " +
                   absl::StrJoin(advice, ", or "));
}

}  // namespace strictmpi::mpiexec
