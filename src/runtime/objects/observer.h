#pragma once

#include "runtime/base/immortal.h"
#include "runtime/errors/problem.h"
#include "runtime/objects/object.h"
#include "runtime/ordering/vector_clock.h"

namespace strictmpi {

class Comm;
class Layout;
class Window;
struct ArrivedAccess;
struct Match;
struct Terms;
struct Wait;
struct WindowSignal;

// What the observer has a message carry. It is zero only on the library's own messages.
using Stamp = std::uint64_t;

// What the sender of a message has said.
struct Testified {
  Witness send;
  std::vector<Location> history;
};

// What becomes of a collective whose ranks disagree.
struct Verdict {
  // It has been told already. None if they differ only in what is legal.
  std::optional<Problem> problem;
  bool is_refused = false;
};

// All that the runtime knows of the checks. Events arrive with the library's lock held.
class Observer {
 public:
  // The program has given up its last handle to the object.
  virtual void object_freed(const Object& /*object*/) {}
  virtual void allocated_for_program(Address /*start*/, Count /*bytes*/) {}
  // The engine has met a problem that no call returns: it has gone on regardless, or the request was freed.
  virtual void tolerated(const Problem& /*problem*/) {}

  virtual Stamp stamp(const Layout& /*sent*/, StackId /*site*/, bool /*is_ready*/) { return 0; }
  // Returns whether the sender has to testify before the receive completes.
  virtual bool message_matched(const Match& /*match*/) { return false; }
  virtual std::string testify(const Call& /*send*/, const Layout& /*sent*/) { return {}; }
  virtual Testified hear(const Match& /*match*/, std::string_view /*testimony*/) { return {}; }

  // Returns a fingerprint. Those of all ranks add up to zero if they agree; if not, each testifies and one judges.
  virtual std::uint64_t collective_started(const Terms& /*terms*/, const Call& /*call*/) { return 0; }
  virtual std::string testify(const Terms& /*terms*/, const Call& /*call*/) { return {}; }
  virtual Verdict judge(const Terms& /*own*/, const std::vector<std::string>& /*testimonies*/) { return {}; }

  // Every rank of the communicator will know this past once it has finished a collective.
  virtual void all_have_met(const Comm& /*comm*/, const VectorClock& /*past*/) {}

  // At the target, before the access is applied. Returns what its origin can learn from the data, if it fetches any.
  virtual VectorClock access_arrived(const Window& /*window*/, const ArrivedAccess& /*access*/) { return {}; }
  virtual void signal_arrived(const Window& /*window*/, const WindowSignal& /*signal*/, const VectorClock& /*past*/) {}
  // The program may use the origin buffers of all its accesses to that rank again.
  virtual void accesses_completed(const Window& /*window*/, int /*rank*/) {}
  // MPI_Win_start has met the post of that rank.
  virtual void post_matched(const Window& /*window*/, int /*rank*/, unsigned /*assertions*/) {}

  // Now and then during a long wait. Returns when it wants to be told again at the latest.
  virtual Clock::time_point still_waiting(const Wait& /*wait*/) { return Clock::time_point::max(); }
  virtual void polled_in_vain(const Wait& /*poll*/, Clock::time_point /*now*/) {}
  // The service thread has been woken, perhaps by the monitor.
  virtual void nudged() {}

  // The process has begun to use MPI, through MPI_Init or its first session.
  virtual void initialized() {}
  // MPI_Finalize has run the program's last callbacks, or MPI_Session_finalize has been called.
  virtual void finalizing(SessionId /*session*/) {}
  // All ranks that it connects have done the same, and this one has taken in all that will ever arrive from them.
  virtual void finalized(SessionId /*session*/) {}
  // The same for one communicator.
  virtual void disconnected(const Comm& /*comm*/) {}

  // The program calls exit, or returns from main.
  virtual void exiting(int /*status*/) {}
  // The process is about to end.
  virtual void ending() {}

  static Observer* installed;
};

inline constinit Observer indifferent_observer;
inline constinit Observer* Observer::installed = &indifferent_observer;

inline Observer& observer() {
  return *Observer::installed;
}

}  // namespace strictmpi
