// What the progress engine knows of a request: whether it is complete, and how to resume it.
#pragma once

#include "runtime/objects/object.h"

namespace strictmpi {

class Task : public Object {
 public:
  using Object::Object;

  // Returns whether the request has been started, and not yet collected by a wait or test.
  bool is_active() const { return state_ != State::kInactive; }
  bool is_running() const { return state_ == State::kRunning; }
  bool is_complete() const { return state_ == State::kComplete; }

  // See Engine::resume_later().
  virtual void resume() {}

 protected:
  enum class State : std::uint8_t { kInactive, kRunning, kComplete };

  State state_ = State::kInactive;
};

}  // namespace strictmpi
