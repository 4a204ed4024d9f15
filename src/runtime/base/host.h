// Facts about the machine that this process runs on.
#pragma once

#include <string>

namespace strictmpi {

std::string host_name();
// The architecture, as `uname -m` prints it.
std::string host_architecture();
// The number of cores that this process may run on.
int usable_cores();
// How many of `ranks` share the busiest core, if they are spread evenly over the usable cores.
int ranks_per_core(int ranks);

}  // namespace strictmpi
