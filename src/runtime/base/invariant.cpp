#include "runtime/base/invariant.h"

#include <unistd.h>

#include <cstdio>
#include <cstring>
#include <utility>

namespace strictmpi {

void fail_invariant(const char* condition, const char* file, int line) {
  std::fflush(nullptr);
  std::fprintf(stderr,
               "strictmpi: internal error: '%s' does not hold at %s:%d\n"
               "strictmpi: this is a bug in StrictMPI " STRICTMPI_VERSION
               ", not a finding about your program; please report it\n",
               condition, basename(file), line);
  if (const auto end_job = std::exchange(on_broken_invariant, nullptr)) end_job();
  _exit(kInternalErrorStatus);
}

}  // namespace strictmpi
