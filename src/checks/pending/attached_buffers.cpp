#include "checks/pending/attached_buffers.h"

#include "checks/memory/heap.h"
#include "checks/pending/operation.h"
#include "runtime/communicators/session.h"
#include "runtime/objects/handle_table.h"
#include "runtime/state/job.h"

namespace strictmpi::checks {

Ref<AttachedBuffer> track_attached(Ref<AttachedBuffer> buffer) {
  if (buffer->size == 0) return buffer;
  watch_heap_block(address_of(buffer->address));
  const BufferUse use(Buffer::of_bytes(buffer->address, buffer->size), Use::kWrite, "buffer");
  buffer->watcher = new PendingOperation({&use, 1}, PendingBuffer::Purpose::kTransfer, buffer->made);
  buffer->watcher->starting();
  buffer->watcher->started();
  return buffer;
}

void note_detached(const Ref<AttachedBuffer>& buffer) {
  if (buffer && buffer->watcher) buffer->watcher->collected();
}

void note_all_detached(SessionId session) {
  for (const Object* comm : handle_table(Kind::kComm).objects()) {
    if (comm->session == session) note_detached(static_cast<const Comm*>(comm)->attached_buffer);
  }
  if (const Session* found = find_session(session)) note_detached(found->attached_buffer);
  if (session != kWorldModel && job().phase == Phase::kRunning) return;
  for (const auto& buffer : {process_buffer(), comm_world().attached_buffer, comm_self().attached_buffer})
    note_detached(buffer);
}

}  // namespace strictmpi::checks
