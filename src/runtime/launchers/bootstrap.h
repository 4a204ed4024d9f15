// Start-up under a cluster's launcher, such as srun or Hydra. The launcher's key-value store is used only to distribute
// the job's secret, the options, the ranks' hosts and the monitors' addresses.
#pragma once

#include "runtime/config/launch.h"

namespace strictmpi {

// Joins the other ranks that the launcher has started, and starts a monitor on each host. The launcher is not needed
// after that. This process adopts the options of rank 0. If anything fails, all ranks exit.
Launch bootstrap_under_launcher(int rank, const std::vector<std::string>& command);

}  // namespace strictmpi
