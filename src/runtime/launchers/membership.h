// How a process finds its job: it inherits one from StrictMPI's own launchers, or joins that of a cluster's launcher.
#pragma once

#include "runtime/config/launch.h"

namespace strictmpi {

// Returns launch() if there is one. Otherwise the first call joins the job of a cluster's launcher. Returns nullopt for
// a program that was started by itself.
const std::optional<Launch>& membership();

}  // namespace strictmpi
