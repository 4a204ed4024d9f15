// The interface through which the runtime reports events to the checks, of which it knows nothing else. Every function
// is called with the library's lock held. The default observer ignores all events.
#pragma once

#include "runtime/base/no_destructor.h"
#include "runtime/clocks/vector_clock.h"
#include "runtime/errors/problem.h"
#include "runtime/objects/object.h"

namespace strictmpi {

class Comm;
class Datatype;
class File;
class Layout;

class Op;
class Request;
class Window;
struct Buffer;
struct FileData;
struct IncomingAccess;
struct KnownValues;
struct Match;
struct MatchAfterWildcards;
struct MatchKey;
struct CollectiveArguments;
struct Wait;
struct SharedAccess;
struct WindowSignal;

// A word that the observer adds to a message's envelope, and gets back at the receiver. The stamp is zero only on the
// library's own messages.
using Stamp = std::uint64_t;

// The sender's side of a mismatched message, for the report.
struct SenderDetails {
  ShownCall send;
  std::vector<Location> history;
};

// The outcome of checking a collective whose ranks disagree.
struct Verdict {
  // The problem, which has been reported already. Empty if the ranks differ only in legal ways.
  std::optional<Problem> problem;
  bool is_refused = false;
};

// One application of a user-defined operation, which computes inout = in op inout.
struct OpApplication {
  const Op& op;
  const Buffer& in;
  const Buffer& inout;
  Datatype& type;
  const Call& reduction;
  // The result is that of the whole reduction.
  bool is_final;
};

class Observer {
 public:
  // The program has given up its last handle to the object.
  virtual void object_freed(const Object& /*object*/) {}
  virtual void allocated_for_program(Address /*start*/, Count /*bytes*/) {}
  // The engine has found a problem that no call returns, because the operation went on regardless or its request was
  // freed.
  virtual void tolerated(const Problem& /*problem*/) {}

  // Point-to-point messages. The sender calls stamp(), and the receiver message_matched().
  virtual Stamp stamp(const Layout& /*sent*/, StackId /*site*/, bool /*is_ready*/) { return 0; }
  // Returns a layout of the types that the program has packed into the buffer, or null. It is called as each send
  // starts, once `knows_packed_types` is set. The layout is never freed.
  virtual const Layout* packed_types(const Buffer& /*sent*/, StackId /*site*/) { return nullptr; }
  // Called before a ready send takes the vector clock that it carries.
  virtual void ready_send_starting() {}
  enum class Fit {
    // Any message with this stamp that just fills this receive is right, and the observer need not be told of it.
    kAlways,
    kChecked,
    // The receive has to fetch mismatch details from the sender before it completes. The sender encodes them with
    // mismatch_details(), and the receiver passes them to check_sender_details().
    kNeedsDetails,
  };
  virtual Fit message_matched(const Match& /*match*/) { return Fit::kChecked; }
  virtual std::string mismatch_details(const Call& /*send*/, const Layout& /*sent*/) { return {}; }
  virtual SenderDetails check_sender_details(const Match& /*match*/, std::string_view /*details*/) { return {}; }

  struct WildcardComparison {
    // The latest wildcard receive whose match is known to whoever knows of this one.
    ClockEpoch revealed;
    // Whether an earlier wildcard could have taken the message, and may not fit it. Mismatch details are then fetched.
    bool may_be_rival = false;
  };
  virtual WildcardComparison matched_after_wildcards(const MatchAfterWildcards& /*match*/) { return {}; }
  // Returns what a probe that finds a message reveals of the first `wildcards` wildcard receives.
  virtual VectorClock message_probed(const MatchKey& /*wanted*/, const MatchKey& /*message*/, Count /*wildcards*/) {
    return {};
  }

  virtual void collective_started(const CollectiveArguments& /*arguments*/) {}
  // Returns this rank's fingerprint for the consistency round. The fingerprints of all ranks add up to zero if their
  // arguments agree. Otherwise each rank encodes its mismatch_details(), and the first rank passes them all to
  // check_collective().
  virtual std::uint64_t fingerprint_of(const CollectiveArguments& /*arguments*/, const Call& /*call*/) { return 0; }
  virtual std::string mismatch_details(const CollectiveArguments& /*arguments*/, const Call& /*call*/) { return {}; }
  virtual Verdict check_collective(const CollectiveArguments& /*own*/,
                                   const std::vector<std::string>& /*all_details*/) {
    return {};
  }

  // The root of a broadcast has described the data that is about to be written to `buffer`.
  virtual void broadcast_described(const Buffer& /*buffer*/, std::string_view /*description*/, const Call& /*call*/) {}

  // Every rank of the communicator will have `clock` in its vector clock once it has finished the current collective.
  virtual void all_have_synchronized(const Comm& /*comm*/, const VectorClock& /*clock*/) {}

  // Returns whether the observer has called the operation's function. If not, the engine does.
  virtual bool apply_user_operation(const OpApplication& /*application*/) { return false; }

  // The file has been opened, is about to be synchronized or closed, or has been closed.
  enum class FileStep { kOpened, kSyncing, kClosing, kClosed };
  virtual void file_step(const File& /*file*/, FileStep /*step*/) {}
  // Called on the one rank that changes the size.
  virtual void file_resizing(const File& /*file*/, Count /*size*/) {}
  // An access lasts until the program has completed or freed its request.
  virtual void file_access_started(const Request& /*access*/, const FileData& /*data*/) {}
  // The data has been transferred, within the call that has started the access.
  virtual void file_access_done(const Request& /*access*/, const FileData& /*data*/, Count /*position*/) {}
  virtual void file_access_ended(const Request& /*access*/) {}

  // Called at the target of an RMA access, before the access is applied. Returns the clock that the origin learns from
  // the data, if it fetches any.
  virtual VectorClock access_arrived(const Window& /*window*/, const IncomingAccess& /*access*/) { return {}; }
  // Called after access_arrived() for a fetch, which has learnt `learnt`. Sets all but the count of changes.
  virtual void describe_known_values(const Window& /*window*/, const IncomingAccess& /*fetch*/,
                                     const VectorClock& /*learnt*/, KnownValues& /*known*/) {}
  // Called after an access has changed the window. Data that is copied directly is not reported.
  virtual void update_applied(const Window& /*window*/, const IncomingAccess& /*access*/) {}
  virtual void signal_arrived(const Window& /*window*/, const WindowSignal& /*signal*/, const VectorClock& /*clock*/) {}
  virtual void shared_access_arrived(const Window& /*window*/, const SharedAccess& /*access*/,
                                     const VectorClock& /*clock*/) {}
  // The program may reuse the origin buffers of all its accesses to `rank`.
  virtual void accesses_completed(const Window& /*window*/, int /*rank*/) {}
  // MPI_Win_start has matched the MPI_Win_post of `rank`.
  virtual void post_matched(const Window& /*window*/, int /*rank*/, unsigned /*assertions*/) {}

  // Called periodically during a long wait. Returns the latest time for the next call.
  virtual Clock::time_point still_waiting(const Wait& /*wait*/) { return kNever; }
  // A test or a nonblocking probe has found nothing. Not every such poll is reported.
  virtual void poll_failed(const Wait& /*poll*/, Clock::time_point /*now*/) {}
  enum class Loop {
    kUnproved,
    // The program would repeat the current test for ever, and do nothing else, if it always failed.
    kEndless,
    // This process is a copy that is to find that out, so the test has to fail.
    kBeingSimulated,
  };
  virtual Loop examine_loop_of_test() { return Loop::kUnproved; }
  // Buffering a send that is being tested leads to such an examination, so it has to wait until there is time for one.
  virtual bool may_buffer_tested_sends() { return true; }
  // The service thread has been woken, perhaps by the monitor.
  virtual void service_thread_woken() {}

  // The process has begun to use MPI, through MPI_Init or its first session.
  virtual void initialized() {}
  // MPI_Finalize has run the program's last callbacks, or MPI_Session_finalize has been called.
  virtual void finalizing(SessionId /*session*/) {}
  // All processes connected through the session are finalizing too, and this one has received all that will ever arrive
  // from them.
  virtual void finalized(SessionId /*session*/) {}
  // Like finalized(), but for the processes of one communicator.
  virtual void disconnected(const Comm& /*comm*/) {}

  // The program calls exit, or returns from main.
  virtual void exiting(int /*status*/) {}
  // The process is about to end.
  virtual void ending() {}

  static Observer* installed;
  static inline bool knows_packed_types = false;
};

inline constinit Observer null_observer;
inline constinit Observer* Observer::installed = &null_observer;

inline Observer& observer() {
  return *Observer::installed;
}

}  // namespace strictmpi
