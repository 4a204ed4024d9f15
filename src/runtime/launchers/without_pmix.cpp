// Stands in for pmix.cpp in a build without PMIx's headers.

#if !STRICTMPI_HAS_PMIX

#include <stdexcept>

#include "runtime/launchers/launcher.h"

namespace strictmpi {

std::unique_ptr<Launcher> connect_by_pmix() {
  throw std::runtime_error("this launcher needs PMIx, and StrictMPI was built without it (on Debian, libpmix-dev)");
}

void abort_by_pmix(int /*status*/) {
  connect_by_pmix();
}

}  // namespace strictmpi

#endif
