#include "checks/happens_before/joining_socket.h"

#include "checks/happens_before/forwarders.h"
#include "checks/reports/reporter.h"
#include "generated/catalogue.h"

namespace strictmpi::checks {

void report_read_during_join(int socket, EntryFrame frame) {
  static constexpr Function kRead{"read", {}};
  if (socket == kNoSocket || !is_programs_call()) return;
  const LibraryScope scope;
  Problem problem = problem::PortSocketInUse{socket, kRead.name};
  problem.show(role::kRead, Site{&kRead, capture_stack(frame)});
  report(std::move(problem));
}

}  // namespace strictmpi::checks
