#include "runtime/job/environment.h"

#include <absl/strings/str_join.h>
#include <sys/utsname.h>

#include <sched.h>
#include <ctime>
#include <filesystem>

#include "runtime/comms/comm.h"
#include "runtime/job/job.h"
#include "runtime/job/launch.h"
#include "runtime/job/options.h"

namespace strictmpi {
namespace {

utsname this_machine() {
  utsname machine{};
  uname(&machine);
  return machine;
}

}  // namespace

Info& info_env() {
  return the_predefined<Info>();
}

Hints describe_environment(const std::vector<std::string>& command) {
  Hints hints;
  if (!command.empty()) hints.set("command", command.front());
  if (command.size() > 1) hints.set("argv", absl::StrJoin(command.begin() + 1, command.end(), " "));
  const RankRange world = job_memory().world_of(job_rank());
  hints.set("maxprocs", std::to_string(world.end - world.begin));
  hints.set("host", host_name());
  hints.set("arch", this_machine().machine);
  std::error_code error;
  if (const auto directory = std::filesystem::current_path(error); !error) hints.set("wdir", directory.string());
  hints.set("mpi_initial_errhandler", process_options().initial_errhandler);
  hints.set("mpi_memory_alloc_kinds", kMemoryKinds);
  return hints;
}

std::string host_name() {
  return this_machine().nodename;
}

std::string library_version() {
  return "StrictMPI " STRICTMPI_VERSION;
}

double wall_time() {
  return std::chrono::duration<double>(Clock::now().time_since_epoch()).count();
}

double wall_tick() {
  timespec resolution{};
  clock_getres(CLOCK_MONOTONIC, &resolution);
  return static_cast<double>(resolution.tv_sec) + static_cast<double>(resolution.tv_nsec) * 1e-9;
}

int usable_cores() {
  cpu_set_t cores;
  return sched_getaffinity(0, sizeof cores, &cores) == 0 ? CPU_COUNT(&cores) : 1;
}

int crowding_of(int ranks) {
  return (ranks - 1) / usable_cores() + 1;
}

}  // namespace strictmpi
