#include "runtime/replay/starvation.h"

#include <sched.h>

#include "runtime/config/launch.h"
#include "runtime/config/timeouts.h"
#include "runtime/progress/engine.h"
#include "runtime/state/job.h"

namespace strictmpi {
namespace {

bool do_other_ranks_look_idle() {
  for (int rank = 0; rank < job_memory().size(); ++rank) {
    const RankSlot& slot = job_memory().slot(rank);
    const bool is_done = slot.has_exited || slot.phase == Phase::kFinalized;
    if (rank != job_rank() && !is_done && slot.idle_at != slot.inbox.tail() + 1) return false;
  }
  return true;
}

// A rank that was idle when it was looked at may have got a packet from one that was looked at later.
bool are_other_ranks_idle() {
  const bool have_looked_idle = do_other_ranks_look_idle();
  return have_looked_idle && do_other_ranks_look_idle();
}

}  // namespace

void show_as_idle() {
  own_slot().idle_at = own_slot().inbox.head() + 1;
}

void show_as_busy() {
  own_slot().idle_at.store(0, std::memory_order_relaxed);
}

// Each timeout halves the next, so that all of them together take twice the first at most.
void Starvation::wait_for_other_ranks() {
  const Clock::time_point start = Clock::now();
  while (!are_other_ranks_idle()) {
    const Clock::duration waited = Clock::now() - start;
    if (waited >= timeout_) {
      timeout_ /= 2;
      return;
    }
    engine().progress();
    engine().transport().wake_slow_peers(WakeUpScope::kResponsivePeers);
    const Unlocked unlocked;
    waited < timeout::kYieldingWhenOversubscribed ? void(sched_yield()) : sleep_for(timeout::kWakeUpInterval);
  }
}

}  // namespace strictmpi
