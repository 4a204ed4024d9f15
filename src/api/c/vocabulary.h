// Declares everything that the API table's C++ expressions can name. The generated entry points include only this
// header.
#pragma once

#include "api/c/allocation.h"
#include "api/c/attributes.h"
#include "api/c/callbacks.h"
#include "api/c/collectives.h"
#include "api/c/datatypes.h"
#include "api/c/files.h"
#include "api/c/info.h"
#include "api/c/interoperability.h"
#include "api/c/printers.h"
#include "api/c/processes.h"
#include "api/c/requests.h"
#include "api/c/tools/control.h"
#include "api/c/tools/events.h"
#include "api/c/tools/performance.h"
#include "checks/arguments/addresses.h"
#include "checks/arguments/datatypes.h"
#include "checks/arguments/fortran.h"
#include "checks/arguments/hint_values.h"
#include "checks/arguments/hints.h"
#include "checks/arguments/operations.h"
#include "checks/arguments/overlaps.h"
#include "checks/arguments/ports.h"
#include "checks/arguments/ranks.h"
#include "checks/arguments/statuses.h"
#include "checks/collectives/constructors.h"
#include "checks/collectives/neighbourhoods.h"
#include "checks/files/accesses.h"
#include "checks/files/logging.h"
#include "checks/files/settings.h"
#include "checks/packing/packed_types.h"
#include "checks/packing/units.h"
#include "checks/pending/operation.h"
#include "checks/plans/plan_slot.h"
#include "checks/races/locked_exposure.h"
#include "checks/state/library.h"
#include "checks/state/partitions.h"
#include "checks/state/requests.h"
#include "checks/state/sessions.h"
#include "checks/threads/rules.h"
#include "checks/windows/accesses.h"
#include "checks/windows/epochs.h"
#include "checks/windows/events.h"
#include "checks/windows/memory_traits.h"
#include "runtime/collectives/movement.h"
#include "runtime/collectives/reductions.h"
#include "runtime/comm_constructors/intercomms.h"
#include "runtime/comm_constructors/persistent_collective.h"
#include "runtime/config/launch.h"
#include "runtime/datatypes/external32.h"
#include "runtime/lifecycle/environment.h"
#include "runtime/lifecycle/exit.h"
#include "runtime/lifecycle/initialization.h"
#include "runtime/lifecycle/sessions.h"
#include "runtime/p2p/exchange.h"
#include "runtime/p2p/send.h"
#include "runtime/processes/names.h"
#include "runtime/processes/ports.h"
#include "runtime/progress/flow_control.h"
#include "runtime/state/monitor_link.h"
#include "runtime/topologies/dimensions.h"
#include "runtime/topologies/neighbourhoods.h"

namespace strictmpi::api {

using checks::equal_parts;
using checks::OpUse;
using checks::PendingBuffer;
using checks::Reach;
using checks::total;
using checks::typed_parts;
using checks::Use;
using checks::varying_parts;

}  // namespace strictmpi::api
