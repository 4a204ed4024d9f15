// Checks the queries of a status's count against what the status describes (Status::Subject).
#pragma once

#include "runtime/datatypes/datatype.h"
#include "runtime/requests/request.h"

namespace strictmpi::checks {

// Reports a status that has no count, or whose count is of other elements than the datatype's. Returns the status.
Status has_count_of(const Status& status, const Datatype& type);

}  // namespace strictmpi::checks
