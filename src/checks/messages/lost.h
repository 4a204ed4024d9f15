// Reports messages that were sent and never received. The check runs at the sender, once all ranks have finalized or
// disconnected, so that no receive can match a message any more.
#pragma once

#include "runtime/communicators/comm.h"

namespace strictmpi::checks {

void report_lost_messages(SessionId session);
void report_lost_messages(const Comm& comm);

}  // namespace strictmpi::checks
