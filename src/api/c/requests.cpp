#include "api/c/requests.h"

#include "checks/state/requests.h"
#include "checks/state/sessions.h"
#include "checks/threads/rules.h"

namespace strictmpi::api {
namespace {

// Fortran counts from 1.
int position_in_array(const Completion& completion) {
  return static_cast<int>(completion.index) + (fortran_call() != nullptr ? 1 : 0);
}

Completions complete_slots(Entry& entry, const RequestSlots& slots, Quorum quorum, CompletionMode mode) {
  for (const Ref<Request>& request : slots.requests) {
    if (mode == CompletionMode::kPeek || !request || request->awaited_in == nullptr) continue;
    entry.raise_on(request->owner());
    checks::not_awaited_elsewhere(*request);
  }
  Completions completions = complete_requests(slots.requests, quorum, mode);
  for (const Completion& completion : completions.list) {
    if (completion.was_freed) slots.handles.set(static_cast<Count>(completion.index), to_word(MPI_REQUEST_NULL));
  }
  return completions;
}

// If any request failed, sets the error field of every completed request's status, and throws ErrorsInStatus.
void raise_in_status(Entry& entry, const RequestSlots& slots, const Completions& completions, StatusOut statuses,
                     auto position_of) {
  auto has_failed = [](const Completion& completion) { return completion.outcome.error != nullptr; };
  if (std::ranges::none_of(completions.list, has_failed)) return;

  std::optional<ErrorsInStatus> errors;
  for (const Completion& completion : completions.list) {
    const int code = has_failed(completion) ? report_and_make_code(*completion.outcome.error) : MPI_SUCCESS;
    statuses.set_error(position_of(completion), code);
    if (errors || !has_failed(completion)) continue;
    errors = {*completion.outcome.error, code};
    entry.raise_on(slots.requests[completion.index]->owner());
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
  const std::span requests(slots.requests);
  for (Count index = 0; index < length; ++index) {
    const Word handle = handles[index];
    if (nulls == Nulls::kAllowed && handle == to_word(MPI_REQUEST_NULL)) continue;
    auto* request = usable_object<Request>(handle);
    if (request == nullptr) refuse_handle(handle, Kind::kRequest, name[index]);
    if (request->session != current_session()) checks::in_same_session(request->session, name[index]);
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
  if (completions.list.empty()) {
    index = MPI_UNDEFINED;
    return completions.is_reached ? status.set_empty(0) : status.set_undefined();
  }
  const Completion& completion = completions.list.front();
  index = position_in_array(completion);
  entry.raise_on(slots.requests[completion.index]->owner());
  status = completion.outcome;
}

[[gnu::noinline]] STRICTMPI_HOT void complete_all(Entry& entry, const RequestSlots& slots, CompletionMode mode,
                                                  Out<int> flag, StatusOut statuses) {
  const Completions completions = complete_slots(entry, slots, Quorum::kAll, mode);
  flag = completions.is_reached;
  if (!completions.is_reached) return;

  const auto* next = completions.list.begin();
  for (std::size_t index = 0; index < slots.requests.size() && !statuses.is_ignored(); ++index) {
    if (next != completions.list.end() && next->index == index) {
      statuses.set(index, (next++)->outcome.status);
    } else {
      statuses.set_empty(index);
    }
  }
  raise_in_status(entry, slots, completions, statuses, [](const Completion& each) { return each.index; });
}

void complete_some(Entry& entry, const RequestSlots& slots, CompletionMode mode, Out<int> count, ArrayOut<int> indices,
                   StatusOut statuses) {
  const Completions completions = complete_slots(entry, slots, Quorum::kSome, mode);
  count = completions.had_active ? std::ssize(completions.list) : MPI_UNDEFINED;
  auto position_of = [&](const Completion& each) { return static_cast<std::size_t>(&each - completions.list.data()); };
  for (const Completion& completion : completions.list) {
    indices[position_of(completion)] = position_in_array(completion);
    statuses.set(position_of(completion), completion.outcome.status);
  }
  raise_in_status(entry, slots, completions, statuses, position_of);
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
