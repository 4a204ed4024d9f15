#include "checks/races/access.h"

namespace strictmpi::checks {

bool sets_flag(const StridedInterval& interval, const WindowAccess& access) {
  const bool is_update = !access.is_local() && access.effect.writes && access.epoch == EpochKind::kLock;
  return is_update && interval.end() - interval.begin <= Count{sizeof(Word)};
}

bool precedes(const WindowAccess& first, const WindowAccess& second) {
  if (first.is_local() && second.is_local() && first.origin == second.origin) {
    const bool are_in_step = first.is_on_root || second.is_on_root || first.done.actor == second.done.actor;
    if (are_in_step) return true;
  }
  return second.clock.includes(first.done) || (first.flush && second.clock.includes(first.flush->clock_epoch));
}

}  // namespace strictmpi::checks
