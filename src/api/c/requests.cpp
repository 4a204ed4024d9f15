#include "api/c/requests.h"

#include "checks/state/requests.h"
#include "checks/state/sessions.h"
#include "checks/threads/rules.h"
#include "runtime/progress/engine.h"

namespace strictmpi::api {
namespace {

// Fortran counts from 1.
int position_in_array(int index) {
  return index + (fortran_call() != nullptr ? 1 : 0);
}

STRICTMPI_RARE void refuse_if_awaited(Entry& entry, const Requests& requests) {
  for (const Ref<Request>& request : requests) {
    if (!request || request->awaited_in == nullptr) continue;
    entry.raise_on(request->owner());
    checks::not_awaited_elsewhere(*request);
  }
}

Completions complete_slots(Entry& entry, const RequestSlots& slots, Quorum quorum, CompletionMode mode) {
  if (mode != CompletionMode::kPeek && engine().has_waits()) refuse_if_awaited(entry, slots.requests);
  Completions completions = complete_requests(slots.requests, quorum, mode);
  const std::span requests(slots.requests);
  const HandleCells handles = slots.handles;
  for (const int index : completions.indices) {
    if (frees_handle(*requests[index], mode)) handles.set(index, to_word(MPI_REQUEST_NULL));
  }
  return completions;
}

// Sets the error field of every completed request's status, and throws ErrorsInStatus.
[[noreturn]] STRICTMPI_RARE void raise_in_status(Entry& entry, const Requests& requests, const Completions& completions,
                                                 Quorum quorum, StatusOut statuses) {
  std::optional<ErrorsInStatus> errors;
  for (std::size_t position = 0; position < completions.indices.size(); ++position) {
    const std::size_t index = completions.indices[position];
    const std::shared_ptr<Problem> error = requests[index]->outcome().error;
    const int code = error ? report_and_make_code(*error) : MPI_SUCCESS;
    statuses.set_error(quorum == Quorum::kAll ? index : position, code);
    if (errors || !error) continue;
    errors = {*error, code};
    entry.raise_on(requests[index]->owner());
  }
  throw std::move(errors).value();
}

}  // namespace

RequestSlots request_value(MPI_Request raw, Name name) {
  return {{object_or_null<Request>(raw, name)}};
}

RequestSlots request_slot(MPI_Request* raw, Name name) {
  const HandleCells handle(raw, name);
  return {{object_or_null<Request>(handle[0], name)}, handle};
}

[[gnu::noinline]] STRICTMPI_HOT RequestSlots request_values(const MPI_Request* raw, Count length, Nulls nulls,
                                                            Name name) {
  RequestSlots slots;
  const HandleCells handles(raw, length, name);
  slots.requests.resize(length);
  const SessionId& session = ActiveCall::current->session;
  const std::span requests(slots.requests);
  for (Count index = 0; index < length; ++index) {
    const Word handle = handles[index];
    if (nulls == Nulls::kAllowed && handle == to_word(MPI_REQUEST_NULL)) continue;
    auto* request = usable_object<Request>(handle);
    if (request == nullptr) refuse_handle(handle, Kind::kRequest, name[index]);
    if (request->session != session) checks::in_same_session(request->session, name[index]);
    requests[index] = request;
  }
  return slots;
}

RequestSlots request_slots(MPI_Request* raw, Count length, Nulls nulls, Name name) {
  RequestSlots slots = request_values(raw, length, nulls, name);
  checks::requests_distinct(slots.requests, name);
  slots.handles = HandleCells<MPI_Request>(raw);
  return slots;
}

[[gnu::noinline]] STRICTMPI_HOT void complete_any(Entry& entry, const RequestSlots& slots, CompletionMode mode,
                                                  Out<int> index, Out<int> flag, StatusOut status) {
  const Completions completions = complete_slots(entry, slots, Quorum::kAny, mode);
  flag = completions.is_reached;
  if (completions.indices.empty()) {
    index = MPI_UNDEFINED;
    return completions.is_reached ? status.set_empty(0) : status.set_undefined();
  }
  const Request& request = *slots.requests[completions.indices.front()];
  index = position_in_array(completions.indices.front());
  entry.raise_on(request.owner());
  status = request.outcome();
}

[[gnu::noinline]] STRICTMPI_HOT void complete_all(Entry& entry, const RequestSlots& slots, CompletionMode mode,
                                                  Out<int> flag, StatusOut statuses) {
  const Completions completions = complete_slots(entry, slots, Quorum::kAll, mode);
  flag = completions.is_reached;
  if (!completions.is_reached) return;

  const auto* next = completions.indices.begin();
  for (std::size_t index = 0; index < slots.requests.size() && !statuses.is_ignored(); ++index) {
    if (next != completions.indices.end() && std::cmp_equal(*next, index)) {
      statuses.set(index, slots.requests[*next++]->outcome().status);
    } else {
      statuses.set_empty(index);
    }
  }
  if (completions.has_error) raise_in_status(entry, slots.requests, completions, Quorum::kAll, statuses);
}

void complete_some(Entry& entry, const RequestSlots& slots, CompletionMode mode, Out<int> count, ArrayOut<int> indices,
                   StatusOut statuses) {
  const Completions completions = complete_slots(entry, slots, Quorum::kSome, mode);
  count = completions.had_active ? std::ssize(completions.indices) : MPI_UNDEFINED;
  for (std::size_t position = 0; position < completions.indices.size(); ++position) {
    const int index = completions.indices[position];
    indices[position] = position_in_array(index);
    statuses.set(position, slots.requests[index]->outcome().status);
  }
  if (completions.has_error) raise_in_status(entry, slots.requests, completions, Quorum::kSome, statuses);
}

void start_all(Entry& entry, const RequestSlots& slots) {
  for (Count index = 0; index < std::ssize(slots.requests); ++index) {
    entry.raise_on(slots.requests[index]->owner());
    checks::can_start(*slots.requests[index], Name("array_of_requests")[index]);
  }
  for (const Ref<Request>& request : slots.requests) {
    entry.raise_on(request->owner());
    request->start();
  }
}

bool deliver(const std::optional<Probe>& probe, StatusOut status) {
  probe ? status.set(0, probe->status) : status.set_undefined();
  return probe.has_value();
}

bool deliver(const std::optional<Probe>& probe, StatusOut status, HandleOut<Message, MPI_Message> message) {
  message = probe ? probe->message : nullptr;
  return deliver(probe, status);
}

Ref<Request> receive_matched(const Buffer& buffer, const HandleSlot<Message, MPI_Message>& message) {
  Ref<Request> receive = make_matched_receive(buffer, *message);
  message.clear();
  return receive;
}

Ref<AttachedBuffer> make_attached_buffer(Address buffer, Count size) {
  return make_ref<AttachedBuffer>(pointer_to(buffer), size, MPI_BSEND_OVERHEAD,
                                  buffer == to_word(MPI_BUFFER_AUTOMATIC));
}

}  // namespace strictmpi::api
