#include "runtime/launchers/launcher.h"

#include <absl/strings/numbers.h>

#include "generated/catalogue.h"
#include "runtime/job/launch_variable.h"

namespace strictmpi {
namespace {

constexpr const char* kPmixVariable = "PMIX_NAMESPACE";
constexpr const char* kSlurmTasksVariable = "SLURM_STEP_NUM_TASKS";

std::optional<int> number_in(const char* variable) {
  const char* text = std::getenv(variable);
  int number = 0;
  return text != nullptr && absl::SimpleAtoi(text, &number) ? std::optional(number) : std::nullopt;
}

// It comes first, since Hydra may itself have been started through PMIx.
bool speaks_pmi() {
  return number_in(kPmiVariable) && number_in("PMI_RANK") && number_in("PMI_SIZE");
}

}  // namespace

std::optional<int> rank_by_launcher() {
  if (speaks_pmi()) return number_in("PMI_RANK");
  return std::getenv(kPmixVariable) != nullptr ? number_in("PMIX_RANK") : std::nullopt;
}

std::unique_ptr<Launcher> connect_to_launcher() {
  if (!speaks_pmi()) return connect_by_pmix();
  return connect_by_pmi(*number_in(kPmiVariable), *number_in("PMI_RANK"), *number_in("PMI_SIZE"));
}

void part_from_launcher(int socket, std::optional<int> abort_status) {
  if (speaks_pmi()) return part_by_pmi(socket, abort_status);
  if (abort_status) abort_by_pmix(*abort_status);
}

void note_if_started_apart() {
  // With either, this is a program that a rank has started.
  if (number_in("PMI_RANK") || number_in("PMIX_RANK")) return;
  const int tasks = number_in(kSlurmTasksVariable).value_or(1);
  if (tasks > 1 && number_in("SLURM_PROCID") == 0)
    std::fprintf(stderr, "strictmpi: %s\n", phrase::started_apart(tasks).c_str());
}

void hide_launcher() {
  unsetenv(kPmiVariable);
  unsetenv(kPmixVariable);
}

}  // namespace strictmpi
