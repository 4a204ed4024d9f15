#pragma once

#include <absl/container/inlined_vector.h>

#include <span>

#include "runtime/requests/request.h"

namespace strictmpi {

// Null stands for MPI_REQUEST_NULL.
using Requests = absl::InlinedVector<Ref<Request>, 8>;

enum class Quorum { kAll, kAny, kSome };

// MPI_Wait, MPI_Test and MPI_Request_get_status, and their relatives.
enum class Manner { kWait, kTest, kPeek };

struct Completion {
  // Hands a complete request to the program.
  Completion(Request& request, std::size_t index, Manner manner);

  std::size_t index;
  Outcome outcome;
  // The program's handle is gone, and becomes MPI_REQUEST_NULL.
  bool was_freed;
};

struct Completions {
  // Whether the quorum was reached, which it is at once if no request is active.
  bool is_reached = false;
  bool had_active = false;
  absl::InlinedVector<Completion, 8> list;
};

Completions complete_requests(std::span<const Ref<Request>> requests, Quorum quorum, Manner manner);

}  // namespace strictmpi
