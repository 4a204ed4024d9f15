#include "checks/races/provisional_clocks.h"

#include <algorithm>

#include "runtime/state/job.h"
#include "runtime/windows/small_accesses.h"

namespace strictmpi::checks {

void ProvisionalClocks::add(VectorClock& clock) {
  // This is several times the number of a window's blocks.
  constexpr std::size_t kMostWithDuplicates = 8192;
  const Inbox& inbox = own_slot().inbox;
  if (small_puts.begun == nullptr || inbox.is_empty()) return;
  if (inbox.head() >= end_of_records_) settle();
  end_of_records_ = inbox.tail();
  clocks_.push_back(&clock);
  if (clocks_.size() < kMostWithDuplicates) return;
  std::ranges::sort(clocks_);
  clocks_.erase(std::unique(clocks_.begin(), clocks_.end()), clocks_.end());
}

void ProvisionalClocks::note_record(const VectorClock& of_store) {
  if (!clocks_.empty() && own_slot().inbox.head() < end_of_records_) of_records_.add(of_store);
}

void ProvisionalClocks::settle() {
  for (VectorClock* const clock : clocks_) clock->add(of_records_);
  clocks_.clear();
  of_records_ = {};
}

}  // namespace strictmpi::checks
