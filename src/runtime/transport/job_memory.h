// The shared memory of a job's ranks on one host: a header, a slot for each rank, and regions that are allocated later,
// as for shared windows. The memory is a memfd with no path, so it disappears with the last process that holds it. A
// slot is never constructed, and starts as all zeros.
#pragma once

#include <sys/types.h>

#include <atomic>
#include <map>
#include <memory>
#include <optional>

#include "runtime/base/checked_descriptor.h"
#include "runtime/base/rank_set.h"
#include "runtime/protocol/cluster.h"
#include "runtime/protocol/crash_record.h"
#include "runtime/transport/inbox.h"

namespace strictmpi {

enum class Phase : std::uint32_t { kStarting, kRunning, kFinalized };

// How much of its plan (protocol/choices.h) a rank is released from.
enum class Freedom : std::uint8_t { kNone, kFromChoices, kFromAll };

// The monitor's commands to a rank. The monitor raises a value or sets the flag, and wakes the rank's service thread.
struct MonitorCommands {
  std::atomic<std::uint32_t> snapshot;
  std::atomic<bool> must_end;
  std::atomic<std::uint32_t> loop_proof;
  std::atomic<Freedom> freedom;
};

// A region of the job's memory.
struct Allotment {
  Count offset;
  Count bytes;
};

// A rank's network address, which is set only once.
class NetworkAddress {
 public:
  std::string_view get() const { return {bytes_, length_.load()}; }
  void set(std::string_view address) { length_ = address.copy(bytes_, sizeof bytes_); }

 private:
  std::atomic<std::size_t> length_;
  char bytes_[64];
};

// See clocks/published_clock.h.
struct PublishedClock {
  std::atomic<bool> is_kept;
  // The clock is outdated while it lacks some of the owner's events.
  std::atomic<std::uint64_t> events;
  std::atomic<std::uint64_t> events_in_clock;
  // The lock guards the members after it.
  alignas(kCacheLine) std::atomic<bool> is_locked;
  std::atomic<std::uint64_t> version;
  std::atomic<std::uint64_t> reads;
  std::size_t bytes;
  char epochs[16 << 10];
};

// What a rank shares with the other ranks and with the monitor. For a rank on another host, the monitor keeps a copy of
// the members that come before `commands`.
struct RankSlot {
  std::atomic<pid_t> pid;
  std::atomic<Phase> phase;
  // Whether the rank has called MPI_Init, rather than only opened sessions.
  std::atomic<bool> uses_world;
  std::atomic<bool> has_exited;
  int host;
  NetworkAddress address;
  MonitorCommands commands;
  // A request for a new socket to the monitor, or zero. See reconnection.h.
  std::atomic<std::uint64_t> reconnection;
  // Whether the rank has counted repeats or logged waits that it has not sent to the monitor.
  std::atomic<bool> has_unsent_records;
  // Whether the rank has failed to reconnect, so that its findings may be lost.
  std::atomic<bool> has_lost_monitor;

  // The offset of the rank's ChoiceRing, or zero.
  std::atomic<Count> choice_ring;
  // One more than the position up to which the rank had emptied its inbox when it was last idle. See starvation.h.
  std::atomic<Inbox::Position> idle_at;

  // A spawned rank's MPI_COMM_WORLD, and the description of its parents. Other ranks leave these members unset.
  RankRange world;
  Allotment parents;

  // The doorbells are futex words, for the program's threads and for the service thread. The flags after each doorbell
  // show whether it needs to be rung.
  alignas(kCacheLine) std::atomic<std::uint32_t> doorbell;
  std::atomic<bool> has_sleepers;
  alignas(kCacheLine) std::atomic<std::uint32_t> service_doorbell;
  std::atomic<bool> is_polling;
  std::atomic<bool> has_idle_wake_ups;

  // The ranks that found the inbox full, one bit each.
  alignas(kCacheLine) std::atomic<bool> has_blocked_writers;
  std::atomic<std::uint64_t> blocked_writers[kMaxRanks / 64];

  alignas(kCacheLine) std::atomic<std::uint64_t> packets_from_network;
  // Counts of the RMA writes that other ranks make straight into this rank's windows.
  std::atomic<std::uint64_t> outside_writes_begun;
  std::atomic<std::uint64_t> outside_writes_ended;
  // How often the rank has polled its windows, and how many fetches from them are under way. See small_accesses.h.
  std::atomic<std::uint64_t> window_polls;
  std::atomic<std::uint32_t> pending_fetches;
  // See mapped_accesses.h.
  std::atomic<std::uint64_t> value_changes;
  // Makes the atomic operations of origins and of the rank itself exclude each other.
  std::atomic<bool> is_in_atomic_access;
  alignas(kCacheLine) ReceiptFlags receipts;
  Inbox inbox;
  CrashRecord crash_record;
  PublishedClock published_clock;
};

struct Unmap {
  std::size_t bytes;
  void operator()(std::byte* mapping) const;
};
using Mapping = std::unique_ptr<std::byte, Unmap>;

// A process's descriptor and mappings of a job's shared memory.
class JobMemory {
 public:
  static JobMemory create(int size);
  // Creates one host's memory, for a job that a cluster's launcher has started.
  static JobMemory create(const Cluster& cluster);
  // Opens the memory of another job of this user's. Returns nullopt if there is no such job.
  static std::optional<JobMemory> attach(JobId id);
  // Opens the memory that the process `monitor` holds. Throws std::runtime_error.
  static JobMemory of(pid_t monitor);
  explicit JobMemory(Descriptor file);

  // Reopens the descriptor if the program has closed it. Returns a negative number if that fails.
  int descriptor() const;
  JobId id() const { return header().id; }
  // The number of ranks, which grows as ranks are spawned.
  int size() const { return header().size; }
  RankRange world_of(int index) const { return index < launched_ ? RankRange{0, launched_} : slot(index).world; }
  pid_t creator() const { return header().creator; }
  pid_t monitor() const { return header().monitor; }
  // Records the monitor's id, for memory that a rank has created before it started that monitor.
  void set_monitor(pid_t monitor) const { header().monitor = monitor; }
  // Whether the ranks have to ask the monitor for a plan, and log their choices.
  bool is_scheduled() const { return header().is_scheduled; }
  void set_scheduled(bool is_scheduled) const { header().is_scheduled = is_scheduled; }
  std::uint64_t salt() const { return header().salt; }
  bool is_under_launcher() const { return header().launcher_hosts > 0; }
  bool spans_hosts() const { return header().launcher_hosts > 1; }
  // Whether the job is oversubscribed: it runs on one host, and was launched with more ranks than cores.
  bool is_oversubscribed() const { return !spans_hosts() && launched_ > header().cores; }
  const Secret& secret() const { return header().secret; }
  RankSlot& slot(int index) const { return likely(index < launched_) ? launched_slots()[index] : spawned_slot(index); }

  // Makes the slots of ranks that the monitor is about to spawn. Throws std::bad_alloc.
  RankRange add_world(int size, Allotment parents) const;

  // Allocates further memory, as for a shared window, and returns its offset, which the caller sends to the other
  // ranks. Throws std::bad_alloc.
  Count allot(Count bytes) const;
  Mapping map(Count offset, Count bytes) const;
  void discard(Count offset, Count bytes) const;

 private:
  struct alignas(kCacheLine) Header {
    int launched;
    std::atomic<int> size;
    pid_t creator;
    std::uint64_t salt;
    std::atomic<Count> allotted;
    pid_t monitor = creator;
    JobId id = 0;
    int launcher_hosts = 0;
    int cores = 0;
    bool is_scheduled = false;
    Secret secret = {};
  };

  // The header is followed by the slots of the launched ranks, and then by the offsets of the spawned ranks' slots.
  static Count fixed_bytes(int launched);
  RankSlot* launched_slots() const { return reinterpret_cast<RankSlot*>(&header() + 1); }
  Count* slot_offsets() const { return reinterpret_cast<Count*>(launched_slots() + launched_); }
  [[gnu::noinline]] RankSlot& spawned_slot(int index) const;
  Header& header() const { return *reinterpret_cast<Header*>(fixed_.get()); }

  mutable OwnedCheckedDescriptor file_;
  int launched_ = 0;
  Mapping fixed_;
  mutable std::map<int, Mapping> spawned_slots_;
};

}  // namespace strictmpi
