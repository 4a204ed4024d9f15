// The vector clocks of this process's own threads, for the checks that need happens-before. Clocks stay empty, and cost
// nothing, until a check has an event to put in them. Where the synchronization of threads cannot be seen, it is
// assumed, so an approximation can hide a race but not invent one.
#pragma once

#include <atomic>

#include "runtime/clocks/published_clock.h"
#include "runtime/clocks/vector_clock.h"

namespace strictmpi {

// A sequence of the program's operations in this process, with the vector clock of what happens before them. All
// threads share the root logical thread, which treats their operations as ordered in the way that they happen to run.
// Only work whose synchronization is visible, such as an OpenMP region, is forked off as a logical thread of its own.
class LogicalThread : public RefCounted {
 public:
  // The lane whose ticks are the sequence numbers of this process's RMA fetches.
  static constexpr std::uint8_t kFetchLane = 255;
  // The lane whose ticks count the inputs that the program has read from outside MPI, such as from a file.
  static constexpr std::uint8_t kOutsideInputLane = 254;

  // The lane whose ticks are the numbers of this process's wildcard receives.
  static constexpr std::uint8_t kWildcardLane = 253;
  // The lane that has one tick once the process shares memory with other ranks.
  static constexpr std::uint8_t kSharedMemoryLane = 252;
  // The lane whose ticks are the receptions of this process's buffered messages.
  static constexpr std::uint8_t kReceptionLane = 251;
  // A clock has an entry for each rank, and travels with many messages. So in larger jobs only RMA uses clocks.
  static constexpr int kMostRanksForMessages = 128;

  static LogicalThread& root();
  static LogicalThread& current() { return unlikely(forked) ? *forked : root(); }
  // Forks a logical thread that starts with `clock`.
  static Ref<LogicalThread> after(const VectorClock& clock);
  // Called when all forked logical threads have ended. Returns whether some of them have had to share a lane.
  static bool free_lanes();

  // Returns the clock of the events that happen before this logical thread's current operation.
  const VectorClock& known();
  // Returns the epoch of the logical thread's current operation.
  ClockEpoch now();
  // Says that an epoch from now() will never be looked for in a clock, which can save a tick.
  static void withdraw(ClockEpoch clock_epoch);
  // Records a new event, adds it to the logical thread's clock and returns its epoch.
  ClockEpoch tick();
  // Returns a clock of all that the logical thread has done and learnt, to pass to another one's learn(). The two calls
  // are the release and acquire sides of a happens-before edge.
  VectorClock share();
  void learn(const VectorClock& events);
  // Whether the calling thread runs the root, whose share() would return this very clock.
  static bool root_would_share(const VectorClock& clock);
  // Says that the process has had input from outside MPI. Any thread can call this function, without the lock.
  static void add_outside_input() {
    if (!has_outside_input) has_outside_input = true;
    publisher.mark_outdated();
  }
  // Like the root's share(), but also starts to publish its clock; see ClockPublisher::publish().
  static VectorClock share_and_publish();

  // The logical thread that the calling thread is running, or null for the root.
  [[gnu::tls_model("initial-exec")]] static inline thread_local LogicalThread* forked = nullptr;
  // Set while some synchronization between threads is invisible. Every logical thread then includes the root's whole
  // clock.
  static inline std::atomic<bool> has_unseen_synchronization = false;
  // A hook that runs before share() and learn(), so that the checks can first record the accesses that they have
  // coalesced.
  static inline void (*flush_accesses_hook)() = nullptr;
  // A hook that runs before share() returns a clock.
  static inline void (*before_sharing_hook)() = nullptr;
  // A hook that runs before share_clock_with_ranks() returns a clock.
  static inline void (*before_synchronizing_hook)() = nullptr;
  // A hook that runs before learn() adds anything to a clock.
  static inline void (*before_learning_hook)() = nullptr;
  // Counts the calls of share().
  static inline std::uint64_t shares = 0;
  // False until the process has something to put in a clock, or receives one. All clocks are empty until then.
  static inline bool is_in_use = false;
  // Whether the posting of each receive is an event, which ready sends need.
  static inline bool times_postings = false;
  // Whether input from outside MPI is noticed.
  static inline bool watches_inputs = false;
  static inline std::atomic<bool> shares_memory = false;
  // The flag becomes a tick of kOutsideInputLane when a clock is next read.
  static inline std::atomic<bool> has_outside_input = false;
  static inline constinit ClockPublisher publisher;

 private:
  // `events` is a ClockEpoch or a VectorClock.
  void add(const auto& events);

  std::uint8_t lane_ = 0;
  // How often now() has returned the epoch that the next tick will add to the clock.
  Count open_epoch_uses_ = 0;
  VectorClock known_;
  // The clock that was last learnt. A peer's clock mostly stays the same over many messages.
  VectorClock last_learnt_;
};

inline VectorClock share_clock() {
  const bool has_clock = LogicalThread::is_in_use || LogicalThread::has_outside_input.load(std::memory_order_relaxed);
  return unlikely(has_clock) ? LogicalThread::current().share() : VectorClock();
}

// For a message, a collective or the end of an epoch, by which the program can tell other ranks of its stores.
inline VectorClock share_clock_with_ranks() {
  if (unlikely(LogicalThread::before_synchronizing_hook)) LogicalThread::before_synchronizing_hook();
  return share_clock();
}

// Ranks can order their work through what they read from a file or a name service, where no clock travels.
inline void note_outside_input() {
  if (LogicalThread::watches_inputs) LogicalThread::add_outside_input();
}

// A new window holds nothing yet, so unlike memory that the program maps, it is no input.
void note_shared_window();

// Any thread can call this function.
inline void note_shared_memory() {
  LogicalThread::shares_memory = true;
  note_outside_input();
}

// Whether the clock `later` includes an input that `earlier` does not. If so, `earlier` may happen before `later`
// through that input.
bool has_outside_input_since(const VectorClock& earlier, const VectorClock& later);
// Whether the clock has an event of a process that shares memory with others, through which it may have learnt more.
bool has_shared_memory_in(const VectorClock& clock);

inline void learn(const VectorClock& events) {
  if (!events.empty()) LogicalThread::current().learn(events);
}

}  // namespace strictmpi
