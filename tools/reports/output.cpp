#include "reports/output.h"

#include <poll.h>
#include <unistd.h>

#include <cerrno>

#include "reports/output_queue.h"
#include "runtime/base/printable.h"

namespace strictmpi::reports {

bool write_all(int descriptor, std::string_view bytes) {
  while (!bytes.empty()) {
    const ssize_t written = write(descriptor, bytes.data(), bytes.size());
    if (written >= 0) {
      bytes.remove_prefix(written);
    } else if (errno == EAGAIN) {
      // Our parent has made the descriptor nonblocking.
      pollfd writable{descriptor, POLLOUT, 0};
      poll(&writable, 1, -1);
    } else if (errno != EINTR) {
      return false;
    }
  }
  return true;
}

void print_diagnostic(const std::string& text) {
  output_queue().write(STDERR_FILENO, program_invocation_short_name + (": " + printable(text)) + "\n");
}

}  // namespace strictmpi::reports
