#include "runtime/config/launcher_variables.h"

#include <absl/strings/numbers.h>

#include "runtime/config/launch_variable.h"

namespace strictmpi {
namespace {

constexpr const char* kPmixVariable = "PMIX_NAMESPACE";

}  // namespace

std::optional<int> number_in_variable(const char* name) {
  const char* text = std::getenv(name);
  int number = 0;
  return text != nullptr && absl::SimpleAtoi(text, &number) ? std::optional(number) : std::nullopt;
}

bool has_pmi_socket() {
  return number_in_variable(kPmiVariable) && number_in_variable("PMI_RANK") && number_in_variable("PMI_SIZE");
}

// `mpiexec.hydra -pmi-port` sets these variables, and uses a process's rank as its id.
bool has_pmi_port() {
  return std::getenv(kPmiPortVariable) != nullptr && number_in_variable("PMI_ID");
}

// PMI comes first, since Hydra may itself have been started through PMIx.
std::optional<int> rank_by_launcher() {
  if (has_pmi_socket()) return number_in_variable("PMI_RANK");
  if (has_pmi_port()) return number_in_variable("PMI_ID");
  return std::getenv(kPmixVariable) != nullptr ? number_in_variable("PMIX_RANK") : std::nullopt;
}

void hide_launcher() {
  unsetenv(kPmiVariable);
  unsetenv(kPmiPortVariable);
  unsetenv(kPmixVariable);
}

}  // namespace strictmpi
