#include "runtime/lifecycle/environment.h"

#include <absl/strings/str_join.h>

#include <ctime>
#include <filesystem>

#include "runtime/communicators/comm.h"
#include "runtime/config/launch.h"
#include "runtime/config/options.h"
#include "runtime/state/job.h"

namespace strictmpi {
Info& info_env() {
  return the_predefined<Info>();
}

Hints describe_environment(const std::vector<std::string>& command) {
  Hints hints;
  if (!command.empty()) hints.set("command", command.front());
  if (command.size() > 1) hints.set("argv", absl::StrJoin(command.begin() + 1, command.end(), " "));
  const RankRange world = job_memory().world_of(job_rank());
  hints.set("maxprocs", std::to_string(world.size()));
  hints.set("host", host_name());
  hints.set("arch", host_architecture());
  std::error_code error;
  if (const auto directory = std::filesystem::current_path(error); !error) hints.set("wdir", directory.string());
  hints.set("mpi_initial_errhandler", process_options().initial_errhandler);
  hints.set(kMemoryKindsKey, kMemoryKinds);
  return hints;
}

std::string library_version() {
  return "StrictMPI " STRICTMPI_VERSION;
}

double wall_time() {
  return std::chrono::duration<double>(RealClock::now().time_since_epoch()).count();
}

double wall_tick() {
  timespec resolution{};
  clock_getres(CLOCK_MONOTONIC, &resolution);
  return static_cast<double>(resolution.tv_sec) + static_cast<double>(resolution.tv_nsec) * 1e-9;
}

}  // namespace strictmpi
