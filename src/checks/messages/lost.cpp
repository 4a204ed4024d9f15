#include "checks/messages/lost.h"

#include "checks/reports/reporter.h"
#include "generated/catalogue.h"
#include "runtime/p2p/send.h"

namespace strictmpi::checks {
namespace {

void report_lost_on(auto is_concerned) {
  for (const auto& [call, route, bytes, is_reported_lost] : unmatched_sends()) {
    if (!is_concerned(route.comm)) continue;
    is_reported_lost = true;
    report(problem::MessageLost{route.peer().index, bytes, route.tag, call});
  }
}

}  // namespace

void report_lost_messages(SessionId session) {
  report_lost_on([session](const Comm& comm) { return comm.session == session; });
}

void report_lost_messages(const Comm& comm) {
  report_lost_on([&comm](const Comm& each) { return &each == &comm; });
}

}  // namespace strictmpi::checks
