// Describes an access to window memory for the RMA race detector, and defines happens-before between two accesses.
#pragma once

#include "runtime/clocks/vector_clock.h"
#include "runtime/protocol/strided_interval.h"
#include "runtime/windows/protocol.h"

namespace strictmpi::checks {

// The synchronization call that completes some of one origin's accesses. Until the origin makes that call,
// `clock_epoch` is unset and no vector clock includes it.
struct Flush : RefCounted, Pooled {
  ClockEpoch clock_epoch;
};

// What an access does to the bytes.
struct Effect {
  bool writes = false;
  bool is_atomic = false;
  // `op` and `operand` are meaningful only for an atomic access.
  Builtin op = Builtin::kNoOp;
  Operand operand = {};

  friend bool operator==(const Effect&, const Effect&) = default;
};

// An access to this rank's part of a window.
struct WindowAccess {
  enum class Source : std::uint8_t {
    kOneSided,
    // This rank has passed the memory to an MPI call as a buffer.
    kBuffer,
    kLoadOrStore,
  };

  bool is_local() const { return source != Source::kOneSided; }

  Source source;
  Effect effect;
  Site site;
  VectorClock clock;
  // The access happens before any event whose vector clock includes either `done` or the epoch of `flush`.
  ClockEpoch done = {};
  Ref<Flush> flush = nullptr;
  // The next four fields are as in AccessInfo. A local access has no number.
  int origin = 0;
  Count number = 0;
  EpochKind epoch = EpochKind::kLock;
  bool shares_memory = false;
  // Whether a local access was made by the root logical thread, as opposed to a forked one.
  bool is_on_root = false;
  // The access is next to a call of MPI_Win_sync, so a load may be polling a flag.
  bool may_poll = false;
  // The access is such a load of one word in a shared window, which other ranks may set by a plain store.
  bool may_poll_other_ranks = false;
  // The access is a volatile store, which other ranks may poll.
  bool stores_flag = false;
  // For coalesced loads, the size of each load.
  Count load_bytes = 0;
};

// An optimizer reads a bit-field, or several small members that are compared, with one load that takes in their
// neighbours. So a load of up to a word proves nothing about a part of its bytes.
inline bool may_be_widened_load(Count load_bytes, Count conflicting_bytes) {
  return load_bytes <= Count{sizeof(Word)} && conflicting_bytes < load_bytes;
}

// Whether the access may set a flag. The standard lets a rank poll its window for a word that another rank sets in a
// passive-target epoch.
bool sets_flag(const StridedInterval& interval, const WindowAccess& access);

// Whether `first` happens before `second`, that is, completes before `second` begins.
bool precedes(const WindowAccess& first, const WindowAccess& second);

}  // namespace strictmpi::checks
