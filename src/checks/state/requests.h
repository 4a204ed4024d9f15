// Checks that a request's state allows it to be started, cancelled, freed or completed, and that no buffer for buffered
// sends is attached twice. Each check refuses the call if it fails.
#pragma once

#include "checks/common/name.h"
#include "runtime/communicators/attached_buffer.h"
#include "runtime/communicators/comm.h"
#include "runtime/requests/completion.h"
#include "runtime/requests/generalized.h"

namespace strictmpi::checks {

void requests_distinct(const Requests& requests, Name name);
void can_start(const Request& request, Name name);
void can_cancel(const Request& request);
void can_free_request(const Request& request);
GeneralizedRequest& incomplete_generalized(Request& request);

void nothing_attached(const Ref<AttachedBuffer>& place);

// These two only report.
void something_attached(const Ref<AttachedBuffer>& place);
void can_disconnect(const Comm& comm);

}  // namespace strictmpi::checks
