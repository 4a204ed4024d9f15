// The object behind an MPI_Win handle, with the RMA state of this rank as an origin and as a target, and the collective
// calls that make and free windows. Each window has a private communicator, whose context identifies the window in
// packets. The service thread changes a window too, so all its state is guarded by the library's lock.
#pragma once

#include <deque>
#include <map>
#include <optional>

#include "runtime/clocks/published_clock.h"
#include "runtime/communicators/comm.h"
#include "runtime/objects/memory.h"
#include "runtime/transport/job_memory.h"
#include "runtime/windows/shared_pages.h"

namespace strictmpi {

enum class Flavor { kCreate, kAllocate, kDynamic, kShared };
enum class LockType : std::uint8_t { kShared, kExclusive };

// What the exposing rank knows of its memory, so that origins can check their accesses against it.
struct MemoryTraits {
  // The size of the numbers of which the memory is declared to be an array, or zero.
  std::int32_t number_bytes = 0;
  std::int16_t is_real = 0;
  bool is_constant = false;
  // Set only with --pedantic, for memory that MPI has not allocated.
  bool is_from_program = false;
};

// The memory that one rank exposes in a window. `unit` is the displacement unit.
struct Exposure {
  Count size = 0;
  Count unit = 1;
  MemoryTraits traits = {};
  // The address in the exposing process, or zero for a shared or dynamic window.
  Address base = 0;
  // The offset of the rank's SharedPages in the job's memory, or zero if it has none.
  Count pages_offset = 0;
};

// The bytes of a target's memory whose values would teach this rank nothing new; see mapped_accesses.h.
struct KnownValues {
  Interval bytes;
  // The target keeps one clock for each block of this size.
  Count block_bytes = 1;
  // False if only a plain get would learn nothing.
  bool covers_atomics = true;
  // False for an instrumented target, which counts a store of its own as a change before it makes it.
  bool needs_mirror = true;
  // The knowledge holds while count_value_changes() has this value.
  std::uint64_t changes = 0;
};

// The state that this rank keeps for each rank of the window, mostly as the origin of accesses to that rank.
struct Target {
  Exposure exposure;
  // In a shared window, the address at which the target's memory is mapped in this process.
  Address shared_base = 0;
  // Window::map_target() sets these. The memory is the target's SharedPages, or its part of a shared window.
  Mapping pages;
  std::byte* memory = nullptr;
  std::byte* mirror = nullptr;
  RankSlot* slot = nullptr;

  // The MPI_Win_lock call that has locked the target. The site is empty if there is no such call.
  Site locked_at;
  bool must_unlock = false;
  // The target has been locked with MPI_MODE_NOCHECK, so no lock was granted.
  bool is_lock_shared = false;
  bool is_lock_asserted = false;
  bool is_lock_granted = false;
  LockType lock_type = LockType::kShared;
  bool is_in_access_group = false;
  // The rank is in the group of this rank's MPI_Win_post, and has not called MPI_Win_complete yet.
  bool owes_completion = false;
  // The number of the target's MPI_Win_post calls that no MPI_Win_start of this rank has matched yet.
  int posts = 0;

  // Counts of accesses to the target: those started, those still using their origin buffers, those that a flush has
  // asked the target to confirm, and those that it has confirmed.
  Count issued = 0;
  Count unfinished = 0;
  Count flushing = 0;
  Count flushed = 0;
  // The reply to a fetch confirms the accesses up to it too, though a flush has yet to tell the target.
  Count answered = 0;
  // Small accesses (small_accesses.h) are not counted as issued. The target has yet to be told of the flush of some.
  bool has_small_accesses = false;
  // The flag is cleared once a direct access to the target has failed.
  bool allows_direct_access = true;
  // Whether a lock or an atomic access to the target has been traced.
  bool has_traced_access = false;

  // The events that happen before the target's last post or lock grant, or before the data that was fetched from it.
  VectorClock acquired_clock;
  // The releases (buffering/blocking_log.h) that happen before the rank's last post, and its last complete.
  VectorClock releases_before_post;
  VectorClock releases_before_complete;
  ClockEpoch last_fetch;
  KnownValues known_values;
  PublishedClockReader published_clock;
  // A hash of the place and the value of the last atomic fetch that was tried directly.
  std::uint64_t last_atomic_fetch = 0;
  // The clock epochs of flushes by forked logical threads. One thread's flush can have completed another's accesses.
  VectorClock flushes;
};

// The epochs that are open at this rank, each with the call that opened it.
struct Epochs {
  Site fence;
  // The latest access of the fence epoch. A fence that no access follows has opened no epoch.
  Site fence_access;
  Site start;
  Site post;
  Site lock_all;
  int locks = 0;
  int locks_of_proc_null = 0;
  // The last fence, if it has asserted MPI_MODE_NOSUCCEED and no other epoch has been opened since.
  Site closing_fence;
  Count fences = 0;

  static bool is_open(const Site& epoch) { return epoch.function != nullptr; }
  void forget_fence() { fence = closing_fence = {}; }
  bool is_passive() const { return locks > 0 || is_open(lock_all); }
};

// The state of the passive-target lock on this rank's memory: its holders, and the ranks that wait for it.
struct LockQueue {
  struct Waiter {
    int rank;
    LockType type;
    bool may_overtake = false;
  };

  int holders = 0;
  bool is_exclusive = false;
  std::deque<Waiter> waiting;
  // The joined vector clocks of all unlocks, and of the exclusive unlocks alone.
  VectorClock after_any;
  VectorClock after_exclusive;
};

class Window : public ErrorTarget {
 public:
  static constexpr Kind kKind = Kind::kWindow;

  Window(Comm& parent, Flavor flavor, const Hints& given);
  ~Window() override;

  Context id() const { return comm->context; }
  int rank() const { return comm->rank(); }
  int size() const { return comm->size(); }
  const Exposure& own() const { return targets[rank()].exposure; }

  // Whether the memory attached to a dynamic window covers the bytes.
  bool has_attached(Address start, Count bytes) const;

  // Returns the address in this process of a rank's SharedPages or its part of a shared window, or null.
  std::byte* map_target(int rank) { return targets[rank].memory != nullptr ? targets[rank].memory : map_anew(rank); }

  // How many windows the process has made before. Unlike the id, this is the same in every run.
  const Count number = made_so_far++;
  const Flavor flavor;
  const Ref<Comm> comm;
  Hints hints;
  Address base = 0;
  // The sizes of a dynamic window's regions, by address.
  std::map<Address, Count> attached;

  std::vector<Target> targets;
  Epochs epochs;
  LockQueue lock_queue;
  int owed_completions = 0;
  // Counts of the direct accesses that may yet have to be resent in fragments, and of those that have been.
  Count undecided_accesses = 0;
  Count resent_accesses = 0;
  // The joined vector clocks of the origins' MPI_Win_complete calls.
  VectorClock before_completions;
  // An access that its target refused, which the next synchronization reports.
  std::optional<Problem> refused_access;

  Memory allocated;
  std::unique_ptr<SharedPages> shared_pages;
  // The memory can be mapped, and all packets to the window's ranks pass through their inboxes.
  bool allows_small_accesses = false;
  Mapping mapping;
  Count mapping_offset = 0;
  // The predefined attributes point here, so that the program cannot change the real values through them.
  struct {
    Count size;
    int unit;
    int flavor;
    int model;
  } attribute_copies{};

 private:
  [[gnu::noinline]] std::byte* map_anew(int rank);

  static inline Count made_so_far = 0;
};

// Returns null if the window has been freed.
Window* find_window(Context id);
std::vector<const Window*> all_windows();
// Whether the program has mapped shared memory by itself. Any thread can set the flag.
inline std::atomic<bool> has_mapped_shared_memory = false;
// Whether the program may load and store the memory of another rank.
bool may_share_memory();

Ref<Window> window_create(Address base, Exposure exposure, const Hints& hints, Comm& comm);
Ref<Window> window_allocate(Exposure exposure, const Hints& hints, Comm& comm);
Ref<Window> window_allocate_shared(Exposure exposure, const Hints& hints, Comm& comm);
Ref<Window> window_create_dynamic(const Hints& hints, Comm& comm);
void window_free(Window& window);

struct SharedMemory {
  Address base;
  Exposure exposure;
};

// Returns where this rank can load and store the memory of `rank`. The size is zero if it cannot.
SharedMemory window_shared_query(const Window& window, int rank);

}  // namespace strictmpi
