#include "runtime/clocks/logical_thread.h"

#include <algorithm>
#include <array>

#include "runtime/base/no_destructor.h"
#include "runtime/state/job.h"

namespace strictmpi {
namespace {

// The root has lane 0, and forked logical threads take the others round-robin. Two logical threads that share a lane
// only seem more ordered than they are.
constexpr int kForkedLanes = 127;

struct Lanes : ConstructedAtLoad {
  std::array<Count, kForkedLanes + 1> ticks{};
  Count outside_inputs = 0;
  Count threads_made = 0;
  // What the root has done and learnt itself, without the events of forked logical threads. Each of those includes this
  // clock, since it may have synchronized with the root invisibly.
  VectorClock roots_own_clock;
  Ref<LogicalThread> root = make_ref<LogicalThread>();
};

}  // namespace

void LogicalThread::add(const auto& events) {
  known_.add(events);
  (this == &root() ? singleton<Lanes>().roots_own_clock : root().known_).add(events);
  if (unlikely(publisher.is_publishing())) publisher.update(root().known_);
}

[[gnu::noinline]] LogicalThread& LogicalThread::root() {
  return *singleton<Lanes>().root;
}

Ref<LogicalThread> LogicalThread::after(const VectorClock& clock) {
  auto logical_thread = make_ref<LogicalThread>();
  logical_thread->lane_ = singleton<Lanes>().threads_made++ % kForkedLanes + 1;
  logical_thread->known_ = clock;
  return logical_thread;
}

bool LogicalThread::free_lanes() {
  return std::exchange(singleton<Lanes>().threads_made, 0) > kForkedLanes;
}

const VectorClock& LogicalThread::known() {
  if (has_outside_input.load(std::memory_order_relaxed) && has_outside_input.exchange(false)) {
    is_in_use = true;
    root().add(ClockEpoch{actor_of(job().self, kOutsideInputLane), ++singleton<Lanes>().outside_inputs});
    if (shares_memory) root().add(ClockEpoch{actor_of(job().self, kSharedMemoryLane), 1});
  }
  if (this != &root()) known_.add(has_unseen_synchronization ? root().known_ : singleton<Lanes>().roots_own_clock);
  return known_;
}

ClockEpoch LogicalThread::now() {
  // A forked logical thread ticks at once, since it may never tick again and the root's clock has to include every
  // event.
  if (this != &root()) return tick();
  ++open_epoch_uses_;
  publisher.mark_outdated();
  return {actor_of(job().self, lane_), singleton<Lanes>().ticks[lane_] + 1};
}

[[gnu::noinline]] void LogicalThread::withdraw(ClockEpoch clock_epoch) {
  if (lane_of(clock_epoch.actor) == 0 && clock_epoch.tick > singleton<Lanes>().ticks[0]) --root().open_epoch_uses_;
}

ClockEpoch LogicalThread::tick() {
  const ClockEpoch clock_epoch{actor_of(job().self, lane_), ++singleton<Lanes>().ticks[lane_]};
  open_epoch_uses_ = 0;
  add(clock_epoch);
  return clock_epoch;
}

[[gnu::noinline]] VectorClock LogicalThread::share() {
  if (flush_accesses_hook != nullptr) flush_accesses_hook();
  if (before_sharing_hook != nullptr) before_sharing_hook();
  if (root().open_epoch_uses_ > 0) root().tick();
  ++shares;
  return known();
}

VectorClock LogicalThread::share_and_publish() {
  return publisher.publish(own_slot().published_clock, [] { return root().share(); });
}

bool LogicalThread::root_would_share(const VectorClock& clock) {
  if (flush_accesses_hook != nullptr) flush_accesses_hook();
  const LogicalThread& own = *singleton<Lanes>().root;
  return forked == nullptr && own.open_epoch_uses_ == 0 && !has_outside_input.load(std::memory_order_relaxed) &&
         own.known_.is_copy_of(clock);
}

[[gnu::noinline]] void LogicalThread::learn(const VectorClock& events) {
  is_in_use = true;
  if (flush_accesses_hook != nullptr) flush_accesses_hook();
  if (events.is_copy_of(last_learnt_)) return;
  if (before_learning_hook != nullptr && !known_.includes(events)) before_learning_hook();
  add(events);
  last_learnt_ = events;
}

void note_shared_window() {
  VectorClock sharing;
  sharing.add(ClockEpoch{actor_of(job().self, LogicalThread::kSharedMemoryLane), 1});
  LogicalThread::root().learn(sharing);
}

bool has_outside_input_since(const VectorClock& earlier, const VectorClock& later) {
  return std::ranges::any_of(later.latest(), [&](ClockEpoch clock_epoch) {
    return lane_of(clock_epoch.actor) == LogicalThread::kOutsideInputLane && !earlier.includes(clock_epoch);
  });
}

bool has_shared_memory_in(const VectorClock& clock) {
  return std::ranges::any_of(clock.latest(), [](ClockEpoch clock_epoch) {
    return lane_of(clock_epoch.actor) == LogicalThread::kSharedMemoryLane;
  });
}

}  // namespace strictmpi
