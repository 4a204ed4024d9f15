// The one implementation of MPI_Wait, MPI_Test, MPI_Request_get_status and their all, any and some forms.
#pragma once

#include <absl/container/inlined_vector.h>

#include <span>

#include "runtime/requests/request.h"

namespace strictmpi {

// A null element stands for MPI_REQUEST_NULL.
using Requests = absl::InlinedVector<Ref<Request>, 8>;

// How many of the requests have to be complete.
enum class Quorum { kAll, kAny, kSome };

// The family of the call: MPI_Wait, MPI_Test or MPI_Request_get_status.
enum class CompletionMode { kWait, kTest, kPeek };

struct Completion {
  // Hands a complete request to the program.
  Completion(Request& request, std::size_t index, CompletionMode mode);

  std::size_t index;
  Outcome outcome;
  // The program's handle has been freed, and becomes MPI_REQUEST_NULL.
  bool was_freed;
};

struct Completions {
  // Whether the quorum was reached, which it is at once if no request is active.
  bool is_reached = false;
  bool had_active = false;
  absl::InlinedVector<Completion, 8> list;
};

Completions complete_requests(std::span<const Ref<Request>> requests, Quorum quorum, CompletionMode mode);

}  // namespace strictmpi
