// Makes the requests of persistent collectives. The program can start these in any order, so each runs on a private
// communicator.
#pragma once

#include <absl/functional/function_ref.h>

#include "runtime/comm_constructors/creation.h"

namespace strictmpi {

// `make_schedule` builds the collective for the private communicator that it is given.
inline Ref<Request> persistent_collective(Comm& comm, absl::FunctionRef<Ref<Request>(Comm&)> make_schedule) {
  const Ref<Comm> own = private_comm(comm);
  if (comm.hints.get("mpi_assert_strict_persistent_collective_ordering") == "true") own->ordered_by = comm;
  const Ref<Request> request = make_schedule(*own);
  request->set_owner(comm);
  return persistent(request);
}

}  // namespace strictmpi
