// The space that the program attaches to the process, a session or a communicator for buffered sends. The library never
// writes there: messages are copied to the heap, and only accounted for (buffer_room.h).
#pragma once

#include <vector>

#include "runtime/communicators/buffer_room.h"
#include "runtime/requests/request.h"

namespace strictmpi {

class AttachedBuffer : public RefCounted {
 public:
  // With MPI_BUFFER_AUTOMATIC there is no limit.
  AttachedBuffer(void* address, Count size, Count overhead, bool is_automatic)
      : address(address), size(is_automatic ? 0 : size), is_automatic(is_automatic), room(size, overhead) {}

  // The standard sends that carry the messages. Those that have completed are dropped now and then.
  void add(Ref<Request> send);
  const std::vector<Ref<Request>>& sends() const { return sends_; }

  void* const address;
  const Count size;
  const bool is_automatic;
  // The room of an automatic buffer is not used.
  BufferRoom room;
  const Call made = current_call();
  Ref<Watcher> watcher;

 private:
  std::vector<Ref<Request>> sends_;
  std::size_t next_pruning_ = 0;
};

Ref<AttachedBuffer>& process_buffer();

// Makes a request that completes when the messages that are in the buffer at this call have left it. The buffer may be
// null.
Ref<Request> make_buffer_flush(const Ref<AttachedBuffer>& buffer, ErrorTarget* owner);
// Flushes the buffer, and moves it out of `place`.
Ref<AttachedBuffer> detach_buffer(Ref<AttachedBuffer>& place);

}  // namespace strictmpi
