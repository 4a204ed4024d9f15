#pragma once

#include "runtime/base/ref.h"
#include "runtime/errors/problem.h"

namespace strictmpi {

// Follows each run of one request, for the checks.
class Watcher : public RefCounted {
 public:
  // It may refuse the call.
  virtual void starting() = 0;
  // The request is about to write to the program's memory, at most `bytes` if it is a receive. A problem fails it
  // instead.
  virtual std::shared_ptr<Problem> data_arriving(Count bytes) = 0;
  // It writes no more unless it asks again.
  virtual void data_paused() = 0;
  virtual void started() = 0;
  // The engine is done with the buffers.
  virtual void completed(bool is_awaited) = 0;
  // The program has learnt that, perhaps not for the first time.
  virtual void collected() = 0;
  // It never will.
  virtual void abandoned() = 0;
};

}  // namespace strictmpi
