// Programs build their own flags and locks in windows, so a rank that fetches a value comes after whoever wrote it.
// This module keeps, for each block of a window, the vector clock of the writes that its value may stem from. A fetch
// learns only the clocks of the blocks that it reads, so reading unrelated data hides no race.
//
// Without instrumentation, the target's own stores are found by comparing the memory with a copy. A changed block gets
// the target's current clock. The whole window is compared before that clock first grows after it has been shared, and
// in MPI_Win_sync: a flag that is set, made known and reset would otherwise seem unchanged. The target's own accesses
// make the clock grow too, so earlier stores are looked for before it locks, or passes window memory to a call.
#pragma once

#include <vector>

#include "checks/races/provisional_clocks.h"
#include "checks/races/window_blocks.h"
#include "runtime/windows/protocol.h"

namespace strictmpi::checks {

class ValueClocks {
 public:
  explicit ValueClocks(const Window& window) : window_(window) {}

  // Called before the target's clock grows.
  void look_for_stores();
  // Called before an access of the target's own.
  void look_for_earlier_stores();
  // Called before the target synchronizes. A store that is found only later could be an answer to a direct store, and
  // would get its clock (provisional_clocks.h).
  void look_for_shared_stores();
  // Called where the program says that it may have stored a flag.
  void compare_with_copy();
  // Returns the clock of the values that the access is about to read.
  VectorClock before_fetch(const IncomingAccess& access);
  // Returns where another fetch would add nothing to what the origin of this one knows, once it has `learnt`.
  KnownValues known_after(const IncomingAccess& fetch, const VectorClock& learnt) const;
  void before_update(const IncomingAccess& access);
  void after_update(const IncomingAccess& access);
  // Called for the record of a direct store to any of the rank's windows.
  void note_direct_store(const VectorClock& clock) { provisional_.note_record(clock); }
  // With instrumentation, the target says when it may have stored a flag.
  void note_stores(const VectorClock& clock);

 private:
  // The bytes that may still be compared.
  struct Budget {
    // Returns whether the budget allows comparing this many bytes.
    bool pays_for(Count bytes);

    Count bytes_left = 64 << 20;
  };

  bool is_tracked() const;
  // A value whose writer is not known may stem from anything that the target knows of.
  VectorClock clock_of_target_for(const AccessFragment& fetch) const;
  bool is_followed(const IncomingAccess& update) const;
  void compare_at_expense_of(Budget& budget);
  // Returns the blocks, with all their state allocated.
  const WindowBlocks& blocks();
  std::byte* copy_of(Interval memory) { return copy_ + (memory.begin - window_.base); }
  bool has_changed(Interval memory);
  void update_copy(Interval memory);
  void note_if_changed(Count block);
  void add_clock_of_stores(VectorClock& clock);

  const Window& window_;
  std::optional<WindowBlocks> blocks_;
  std::vector<VectorClock> clocks_;
  // The copy is the mirror of the window's SharedPages if there is one, and otherwise `own_copy_`.
  std::byte* copy_ = nullptr;
  std::vector<std::byte> own_copy_;
  // The clock of the writes whose place is not known, which every fetch learns.
  VectorClock unlocated_;
  // The join of all the blocks' clocks.
  VectorClock of_any_block_;
  ProvisionalClocks provisional_;
  // The value of LogicalThread::shares at the last comparison.
  std::optional<std::uint64_t> compared_at_;
  // A comparison that is left out for want of this budget makes the copy stale.
  Budget budget_;
  // These comparisons only make clocks more exact, and have budgets of their own so that they never make it stale.
  Budget budget_of_own_accesses_;
  Budget budget_of_synchronization_;
  bool is_stale_ = false;
};

}  // namespace strictmpi::checks
