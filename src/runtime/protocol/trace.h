// The events from which exploration works out which other choices a run could have made
// (tools/exploration/event_graph.h). All ranks append to one array in shared memory. An event is written before any
// packet that it causes, so causes come before their effects.
#pragma once

#include <atomic>

#include "runtime/protocol/choices.h"

namespace strictmpi::protocol {

struct TraceEvent {
  // An operation's end can be observed once its enablers have happened. A `key` orders events: each acquire comes after
  // the releases of that key so far.
  enum class Type : std::uint8_t {
    // The rank was killed as it wrote the event.
    kUnwritten,
    // The operation sends to `peer`. For the next three, `key` is the context, and `source` and `tag` are matched.
    kSend,
    kPost,
    // The operation takes or sees a message. Unlike most events, this one is not ordered with the thread's calls.
    kMatch,
    // The program marks the operation for cancellation. kCancelled follows if that succeeds.
    kCancel,
    kCancelled,
    // The program learns that the operation is complete.
    kComplete,
    // The next kDecision could complete the operation, which has the index `source`.
    kCandidate,
    kDecision,
    kRelease,
    kAcquire,
    // The releases of `key` are an enabler of the operation.
    kAwait,
    // A lock or an atomic access of `tag` bytes at `source` leaves for the window `key`. Accesses commute if they have
    // the same `detail`, unless that is zero.
    kIssue,
    // The target handles the next access from `peer`. This is also a release of hash_of(key, peer).
    kApply,
    kTurn,
    // The rank's latest event, or else the operation, has made the choices from number `key` in the rank's log on.
    // `source` is their count, and `detail` the call's site.
    kChoice,
    // A collective at the site `detail` has returned before all ranks have entered it.
    kLeftEarly,
  };

  Type type{};
  // A send is synchronous, a post is a probe that takes no message, an await holds only if collectives synchronize, or
  // the program knows whether a candidate is complete.
  bool is_special = false;
  std::uint16_t rank = 0;
  Stream thread = 0;
  std::uint16_t peer = 0;
  // The serial number of an operation in its rank.
  std::uint32_t operation = 0;
  std::int32_t source = 0;
  std::int32_t tag = 0;
  std::uint32_t detail = 0;
  std::uint64_t key = 0;
};

// A trace is never constructed, and starts as all zeros. Events beyond its capacity are counted, and not kept.
struct Trace {
  static constexpr Count kCapacity = 2 << 20;

  alignas(64) std::atomic<Count> size;
  alignas(64) TraceEvent events[kCapacity];
};

}  // namespace strictmpi::protocol
