#include "runtime/launchers/launcher.h"

#include "generated/catalogue.h"
#include "runtime/config/launch_variable.h"

namespace strictmpi {
namespace {

constexpr const char* kSlurmTasksVariable = "SLURM_STEP_NUM_TASKS";

}  // namespace

std::unique_ptr<Launcher> connect_to_launcher() {
  if (has_pmi_socket())
    return connect_by_pmi(*number_in_variable(kPmiVariable), *number_in_variable("PMI_RANK"),
                          *number_in_variable("PMI_SIZE"));
  if (has_pmi_port()) return connect_by_pmi_port(std::getenv(kPmiPortVariable), *number_in_variable("PMI_ID"));
  return connect_by_pmix();
}

void disconnect_from_launcher(int socket, std::optional<int> abort_status) {
  if (has_pmi_socket() || has_pmi_port()) return disconnect_by_pmi(socket, abort_status);
  if (abort_status) abort_by_pmix(*abort_status);
}

void warn_if_started_without_pmi() {
  // If any of these variables is set, a rank has started this program.
  if (number_in_variable("PMI_RANK") || number_in_variable("PMI_ID") || number_in_variable("PMIX_RANK")) return;
  const int tasks = number_in_variable(kSlurmTasksVariable).value_or(1);
  if (tasks > 1 && number_in_variable("SLURM_PROCID") == 0)
    std::fprintf(stderr, "strictmpi: %s\n", phrase::started_apart(tasks).c_str());
}

}  // namespace strictmpi
