#include "checks/races/shared_accesses.h"

#include "checks/happens_before/uninstrumented_code.h"
#include "checks/memory/shadow.h"
#include "checks/races/exposed_memory.h"
#include "runtime/errors/unchecked.h"
#include "runtime/progress/fragmentation.h"
#include "runtime/progress/remote_sites.h"

namespace strictmpi::checks {

bool can_check_loads_and_stores(const Window& window) {
  if (window.flavor != Flavor::kShared || window.size() == 1) return false;
  const bool is_seen = is_instrumented && !has_mapped_shared_memory && !has_uninstrumented_code();
  if (!is_seen) note_unchecked(Unchecked::kSharedWindows);
  return is_seen;
}

void send_to_owner(const Window& window, int owner, const StridedInterval& interval, const WindowAccess& access) {
  if (has_mapped_shared_memory) return note_unchecked(Unchecked::kSharedWindows);
  const Peer peer = window.comm->members()[owner];
  const SharedAccess header{.window = window.id(),
                            .site = access.site,
                            .first_run = {interval.begin - window.targets[owner].shared_base, interval.width},
                            .stride = interval.stride,
                            .runs = interval.runs,
                            .done = access.done,
                            .load_bytes = access.load_bytes,
                            .origin = window.rank(),
                            .writes = access.effect.writes};

  describe_site_to(peer, access.site);
  send_fragmented(peer, header, access.clock.latest().bytes());
}

void shared_access_arrived(const Window& window, const SharedAccess& arrived, const VectorClock& clock) {
  const StridedInterval interval{window.base + arrived.first_run.offset, arrived.first_run.bytes, arrived.stride,
                                 arrived.runs};
  ExposedMemory::of(window).add(interval, {.source = WindowAccess::Source::kLoadOrStore,
                                           .effect = {arrived.writes},
                                           .site = arrived.site,
                                           .clock = clock,
                                           .done = arrived.done,
                                           .origin = arrived.origin,
                                           .load_bytes = arrived.load_bytes});
}

}  // namespace strictmpi::checks
