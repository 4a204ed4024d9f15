// The two ways in which complete_requests() chooses among requests, and what they share. For this folder alone.
#pragma once

#include "runtime/requests/completion.h"

namespace strictmpi {

inline bool is_active(const Ref<Request>& request) {
  return request && request->is_active();
}
inline bool is_complete(const Ref<Request>& request) {
  return request && request->is_complete();
}
inline bool is_running(const Ref<Request>& request) {
  return request && request->is_running();
}

// Calls await() for those that are running.
void await_sends(std::span<const Ref<Request>> requests);
Alternatives edges_of_requests(std::span<const Ref<Request>> requests, Quorum quorum);

// Both return the indices of the requests that the call completes, or none if it is a test that fails.
Indices await_first_come(std::span<const Ref<Request>> requests, Quorum quorum, CompletionMode mode);
Indices await_as_scheduled(std::span<const Ref<Request>> requests, Quorum quorum, CompletionMode mode);

}  // namespace strictmpi
