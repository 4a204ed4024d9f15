#pragma once

#include <deque>
#include <map>
#include <optional>

#include "runtime/comms/comm.h"
#include "runtime/objects/memory.h"
#include "runtime/ordering/vector_clock.h"
#include "runtime/transport/job_memory.h"
#include "runtime/windows/shared_pages.h"

namespace strictmpi {

enum class Flavor { kCreate, kAllocate, kDynamic, kShared };
enum class LockType : std::uint8_t { kShared, kExclusive };

// What a rank has put into a window.
struct Exposure {
  Count size = 0;
  Count unit = 1;
  // In its own process. Zero for a shared or dynamic window.
  Address base = 0;
  // That of its SharedPages, or zero.
  Count pages_offset = 0;
};

// This rank's dealings with another, as the origin.
struct Target {
  Exposure exposure;
  // In a shared window, where its memory is mapped here.
  Address shared_base = 0;
  // Its SharedPages, from the first direct access on.
  Mapping pages;

  // The call that locked it, which is unknown if it is not locked by MPI_Win_lock.
  Site locked_at;
  bool must_unlock = false;
  // It has been locked with MPI_MODE_NOCHECK, so nothing was granted.
  bool is_lock_asserted = false;
  bool is_lock_granted = false;
  LockType lock_type = LockType::kShared;
  bool is_in_access_group = false;
  // It is in the group of this rank's MPI_Win_post, and has not called MPI_Win_complete yet.
  bool owes_completion = false;
  // Its calls of MPI_Win_post that no MPI_Win_start has used yet.
  int posts = 0;

  // Accesses: started, still using their origin buffers, asked to be confirmed, and confirmed by the target.
  Count issued = 0;
  Count unfinished = 0;
  Count flushing = 0;
  Count flushed = 0;
  // It is cleared once one has failed.
  bool allows_direct_access = true;

  // What precedes its last post or grant, and the data that has been fetched from it.
  VectorClock heard;
  Moment last_fetch;
  // Those made on strands apart. A thread's accesses can have been completed by the flush of another.
  VectorClock flushes;
};

// The epochs that are open at this rank, each with the call that opened it.
struct Epochs {
  Site fence;
  // The latest access of the fence epoch. A fence that none follows has opened no epoch.
  Site fence_access;
  Site start;
  Site post;
  Site lock_all;
  int locks = 0;
  // The last fence, if it has asserted MPI_MODE_NOSUCCEED and no other epoch has been opened since.
  Site closing_fence;
  Count fences = 0;

  static bool is_open(const Site& epoch) { return epoch.function != nullptr; }
  void forget_fence() { fence = closing_fence = {}; }
  bool is_passive() const { return locks > 0 || is_open(lock_all); }
};

// Who holds and who wants the lock on this rank's memory.
struct LockQueue {
  struct Claim {
    int rank;
    LockType type;
    bool may_overtake = false;
  };

  int holders = 0;
  bool is_exclusive = false;
  std::deque<Claim> waiting;
  // What precedes the unlocks.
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
  // Direct accesses that may yet have to be sent in fragments, and those that have had to.
  Count undecided_accesses = 0;
  Count resent_accesses = 0;
  VectorClock before_completions;
  // An access that its target refused, which the next synchronization reports.
  std::optional<Problem> refused_access;

  Memory allocated;
  std::unique_ptr<SharedPages> shared_pages;
  Mapping mapping;
  Count mapping_offset = 0;
  // The predefined attributes point here, so that the program cannot change the real values through them.
  struct {
    Count size;
    int unit;
    int flavor;
    int model;
  } attribute_copies{};
};

// Null if it has been freed.
Window* find_window(Context id);
std::vector<const Window*> all_windows();
// Whether the program can load and store the memory of another rank.
bool has_shared_window();

Ref<Window> window_create(Address base, Exposure exposure, const Hints& hints, Comm& comm);
Ref<Window> window_allocate(Exposure exposure, const Hints& hints, Comm& comm);
Ref<Window> window_allocate_shared(Exposure exposure, const Hints& hints, Comm& comm);
Ref<Window> window_create_dynamic(const Hints& hints, Comm& comm);
void window_free(Window& window);

struct SharedMemory {
  Address base;
  Exposure exposure;
};

// Where this rank can load and store another's part. The size is zero if it cannot.
SharedMemory window_shared_query(const Window& window, int rank);

}  // namespace strictmpi
