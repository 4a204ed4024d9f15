// The interface through which the checks follow each run of one request, such as to guard its pending buffers.
#pragma once

#include <array>

#include "runtime/base/ref.h"
#include "runtime/errors/problem.h"

namespace strictmpi {

class Watcher : public RefCounted {
 public:
  // The request is about to start. The watcher may refuse the call by throwing.
  virtual void starting() = 0;
  // The request is about to write to the program's memory, at most `bytes` if it is a receive. If a problem is
  // returned, the request fails instead. `is_staged` promises that it writes only through copy_staged().
  virtual const Problem* data_arriving(Count bytes, bool is_staged) = 0;
  // Copies between a staged message and the start of the request's only buffer, for a send as it starts or for a
  // receive. The watcher makes the copy, so that it can take the buffer's checksum in the same pass.
  virtual void copy_staged(std::byte* to, Bytes data) = 0;
  // The request writes no more until it calls data_arriving() again. A request that completes says so too, unless the
  // program is waiting for it.
  virtual void data_paused() = 0;
  virtual void started() = 0;
  // The program has learnt of the completion, perhaps not for the first time.
  virtual void collected() = 0;
  // The program will never learn of the completion, because it has freed the request or the start has failed.
  virtual void abandoned() = 0;
};

// Memory for a watcher, inside its request. Whoever keeps such a watcher has to keep the request too.
using WatcherRoom = std::array<void*, 48>;

}  // namespace strictmpi
