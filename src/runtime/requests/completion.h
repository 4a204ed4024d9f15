// The one implementation of MPI_Wait, MPI_Test, MPI_Request_get_status and their all, any and some forms.
#pragma once

#include <absl/container/inlined_vector.h>

#include <span>

#include "runtime/requests/request.h"

namespace strictmpi {

// A null element stands for MPI_REQUEST_NULL.
using Requests = absl::InlinedVector<Ref<Request>, 128>;

// How many of the requests have to be complete.
enum class Quorum { kAll, kAny, kSome };

// The family of the call: MPI_Wait, MPI_Test or MPI_Request_get_status.
enum class CompletionMode { kWait, kTest, kPeek };

// Whether the completion frees the program's handle, which then becomes MPI_REQUEST_NULL.
inline bool frees_handle(const Request& request, CompletionMode mode) {
  return mode != CompletionMode::kPeek && !request.is_persistent;
}

using Indices = absl::InlinedVector<int, 128>;

struct Completions {
  // Whether the quorum was reached, which it is at once if no request is active.
  bool is_reached = false;
  bool had_active = false;
  // The requests that have been handed to the program, in order. Each has its outcome().
  Indices indices;
  bool has_error = false;
};

Completions complete_requests(std::span<const Ref<Request>> requests, Quorum quorum, CompletionMode mode);

}  // namespace strictmpi
