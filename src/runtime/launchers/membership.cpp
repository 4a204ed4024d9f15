#include "runtime/launchers/membership.h"

#include "runtime/launchers/bootstrap.h"
#include "runtime/launchers/launcher.h"

namespace strictmpi {
namespace {

std::optional<Launch> find_membership() {
  if (launch()) return launch();
  if (given_rank()) return bootstrap_under_launcher(*given_rank(), command_line());
  warn_if_started_without_pmi();
  return std::nullopt;
}

}  // namespace

const std::optional<Launch>& membership() {
  static const std::optional<Launch> found = find_membership();
  return found;
}

}  // namespace strictmpi
