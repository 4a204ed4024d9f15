// Helpers for the API table's functions on requests: reading arrays of handles, the wait and test families, and writing
// the results of probes and of detaching a buffer.
#pragma once

#include "api/c/entry.h"
#include "api/c/status.h"
#include "checks/pending/attached_buffers.h"
#include "runtime/p2p/probe.h"
#include "runtime/requests/completion.h"

namespace strictmpi::api {

// The program's handles, with the requests behind them.
struct RequestSlots {
  Requests requests;
  // The cells are not set if the call takes the handles by value or as a const array.
  HandleCells<MPI_Request> handles = {};
};

enum class Nulls { kAllowed, kForbidden };

RequestSlots request_value(MPI_Request raw, Name name);
RequestSlots request_slot(MPI_Request* raw, Name name);
RequestSlots request_values(const MPI_Request* raw, Count length, Nulls nulls, Name name);
RequestSlots request_slots(MPI_Request* raw, Count length, Nulls nulls, Name name);

// The next three functions implement the wait, test and get-status families. An MPI function that lacks one of the
// outputs passes an Out that discards it.
void complete_any(Entry& entry, const RequestSlots& slots, CompletionMode mode, Out<int> index, Out<int> flag,
                  StatusOut status);
void complete_all(Entry& entry, const RequestSlots& slots, CompletionMode mode, Out<int> flag, StatusOut statuses);
void complete_some(Entry& entry, const RequestSlots& slots, CompletionMode mode, Out<int> count, ArrayOut<int> indices,
                   StatusOut statuses);

void start_all(Entry& entry, const RequestSlots& slots);

// Hands the result of a probe to the program, and returns whether there is one.
bool deliver(const std::optional<Probe>& probe, StatusOut status);
bool deliver(const std::optional<Probe>& probe, StatusOut status, HandleOut<Message, MPI_Message> message);

Ref<Request> receive_matched(const Buffer& buffer, const HandleSlot<Message, MPI_Message>& message);

Ref<AttachedBuffer> make_attached_buffer(Address buffer, Count size);

template <class Size>
void deliver(const Ref<AttachedBuffer>& detached, PointerOut address, Out<Size> size) {
  checks::note_detached(detached);
  address = detached ? detached->address : nullptr;
  size = detached ? detached->size : 0;
}

}  // namespace strictmpi::api
