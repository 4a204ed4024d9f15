// A rank can see another's direct store to its window, and answer with a store of its own, while the record of the
// first is still in its inbox. So the clock that the rank's store gets is provisional. It also takes in the clocks of
// the direct stores whose records were in the inbox when the store was found.
#pragma once

#include <vector>

#include "runtime/clocks/vector_clock.h"
#include "runtime/transport/inbox.h"

namespace strictmpi::checks {

class ProvisionalClocks {
 public:
  // `clock` has just been given to a store, and has to outlive this object.
  void add(VectorClock& clock);
  // Called while the record of a direct store is handled.
  void note_record(const VectorClock& of_store);
  // Completes the clocks. No record of a store that has been made may be left in the inbox.
  void settle();

 private:
  std::vector<VectorClock*> clocks_;
  Inbox::Position end_of_records_ = 0;
  VectorClock of_records_;
};

}  // namespace strictmpi::checks
