// The RMA race detector runs at the target: each rank checks the remote and local accesses to its own part of a window
// against a history of earlier ones. This module also derives happens-before edges from the flags and locks that
// programs build in window memory.
#pragma once

#include "checks/races/history.h"
#include "checks/races/value_clocks.h"
#include "runtime/base/hash_tables.h"

namespace strictmpi::checks {

class ExposedMemory {
 public:
  // The state is created on first use, since an access can arrive before the window's constructor returns.
  static ExposedMemory& of(const Window& window);
  static void forget(const Window& window);
  // See Observer::all_have_synchronized().
  static void forget_synchronized(const Comm& comm, const VectorClock& clock);

  // Each calls ValueClocks' function of its name for all windows.
  static void look_for_stores();
  static void look_for_earlier_stores();
  static void look_for_shared_stores();

  // Set once two windows expose the same memory of this rank.
  static inline bool may_overlap = false;

  explicit ExposedMemory(const Window& window) : window_(window), values_(window) {}

  // Checks and records an access. If the access is a load that polls a flag, returns the vector clock that the loading
  // thread acquires.
  VectorClock add(const StridedInterval& interval, const WindowAccess& access);
  // See Observer::access_arrived().
  VectorClock add(const IncomingAccess& arrived);
  void note_update_applied(const IncomingAccess& access) { values_.after_update(access); }
  KnownValues known_after(const IncomingAccess& fetch, const VectorClock& learnt) const;
  void note_flush(int origin, ClockEpoch clock_epoch);
  void forget(Interval memory);

  // Notes that the rank may have read a flag at the address (or, for note_any_polled(), any recently set flag), and so
  // knows that the flag's update is complete.
  void note_polled(Address address);
  void note_any_polled();

  // The vector clock that a rank acquires by polling this memory, and releases to by storing a flag in it.
  const VectorClock& published() const { return published_; }
  void publish(const VectorClock& clock);

 private:
  struct Origin {
    Ref<Flush> next_flush;
    VectorClock last_published;
  };

  STRICTMPI_RARE void compare_with_other_windows(const StridedInterval& interval, const WindowAccess& access) const;
  STRICTMPI_RARE bool may_have_been_polled(const IncomingAccess& repeat);
  void forget_fetched(const StridedInterval& interval, const WindowAccess& fetch);
  static void note_direct_store(const VectorClock& clock);
  bool may_read_flag(const AccessFragment& fragment) const;
  VectorClock propagate_through_data(const IncomingAccess& arrived);

  const Window& window_;
  AccessHistory history_;
  ValueClocks values_;
  VectorClock published_;
  HashMap<int, Origin> origins_;
  std::array<Address, 16> latest_flags_{};
  std::size_t flags_set_ = 0;
  Count size_when_pruned_ = 0;
  // Once the target has stored a flag, any fetch may be polling it.
  bool has_stored_flag_ = false;
};

}  // namespace strictmpi::checks
