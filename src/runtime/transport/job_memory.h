#pragma once

#include <sys/types.h>

#include <atomic>
#include <map>
#include <memory>
#include <optional>

#include "runtime/base/descriptor.h"
#include "runtime/base/rank_set.h"
#include "runtime/job/cluster.h"
#include "runtime/job/remains.h"
#include "runtime/transport/inbox.h"

namespace strictmpi {

inline constexpr int kMaxRanks = 4096;

enum class Phase : std::uint32_t { kStarting, kRunning, kFinalized };

// What the monitor wants of a rank. It raises a number, and wakes the service thread.
struct Orders {
  std::atomic<std::uint32_t> survey;
  std::atomic<std::uint32_t> release;
  std::atomic<bool> must_end;
};

// A stretch of the job's memory.
struct Allotment {
  Count offset;
  Count bytes;
};

// Where the network reaches a rank. It is set once.
class NetworkAddress {
 public:
  std::string_view get() const { return {bytes_, length_.load()}; }
  void set(std::string_view address) { length_ = address.copy(bytes_, sizeof bytes_); }

 private:
  std::atomic<std::size_t> length_;
  char bytes_[64];
};

// What a rank shares with the others and with the monitor. For a rank on another host, the monitor keeps a copy of
// what comes before the orders.
struct RankSlot {
  std::atomic<pid_t> pid;
  std::atomic<Phase> phase;
  // It has called MPI_Init, rather than only opened sessions.
  std::atomic<bool> uses_world;
  std::atomic<bool> has_exited;
  int host;
  NetworkAddress address;
  Orders orders;

  // Only for a rank that was spawned: its MPI_COMM_WORLD, and where its parents have described themselves.
  RankRange world;
  Allotment parents;

  // Futex words, and who needs them rung.
  alignas(kCacheLine) std::atomic<std::uint32_t> bell;
  std::atomic<bool> has_sleepers;
  alignas(kCacheLine) std::atomic<std::uint32_t> service_bell;
  std::atomic<bool> is_attending;
  std::atomic<bool> is_nudged_in_vain;

  // The ranks that found the inbox full, one bit each.
  alignas(kCacheLine) std::atomic<bool> has_blocked_writers;
  std::atomic<std::uint64_t> blocked_writers[kMaxRanks / 64];

  alignas(kCacheLine) std::atomic<std::uint64_t> packets_from_network;
  // By other ranks, straight into its windows.
  std::atomic<std::uint64_t> outside_writes_begun;
  std::atomic<std::uint64_t> outside_writes_ended;
  Inbox inbox;
  Remains remains;
};

struct Unmap {
  std::size_t bytes;
  void operator()(std::byte* mapping) const;
};
using Mapping = std::unique_ptr<std::byte, Unmap>;

// The anonymous memory that the ranks of a job on one host share. It has no name, so it goes when they do.
class JobMemory {
 public:
  static JobMemory create(int size);
  // One host's, of a job that a launcher has started.
  static JobMemory create(const Cluster& cluster);
  // That of another job of this user's. None if there is no such job.
  static std::optional<JobMemory> attach(JobId id);
  explicit JobMemory(Descriptor file);

  int descriptor() const { return file_.get(); }
  JobId id() const { return header().id; }
  // It grows as ranks are spawned.
  int size() const { return header().size; }
  RankRange world_of(int index) const { return index < launched_ ? RankRange{0, launched_} : slot(index).world; }
  pid_t creator() const { return header().creator; }
  std::uint64_t salt() const { return header().salt; }
  bool is_under_launcher() const { return header().launcher_hosts > 0; }
  bool spans_hosts() const { return header().launcher_hosts > 1; }
  // It is all on one host, and was launched with more ranks than cores.
  bool is_crowded() const { return !spans_hosts() && launched_ > header().cores; }
  const Secret& secret() const { return header().secret; }
  RankSlot& slot(int index) const { return index < launched_ ? launched_slots()[index] : spawned_slot(index); }

  // For the monitor: makes the slots of ranks that are about to be spawned. Throws std::bad_alloc.
  RankRange add_world(int size, Allotment parents) const;

  // Further memory, for shared windows. One rank allots it and tells the others its offset. Throws std::bad_alloc.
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
    JobId id = 0;
    int launcher_hosts = 0;
    int cores = 0;
    Secret secret = {};
  };

  // The header is followed by the slots of the ranks that were launched, and then by the offsets of all others' slots.
  static Count fixed_bytes(int launched);
  RankSlot* launched_slots() const { return reinterpret_cast<RankSlot*>(&header() + 1); }
  Count* slot_offsets() const { return reinterpret_cast<Count*>(launched_slots() + launched_); }
  RankSlot& spawned_slot(int index) const;
  Header& header() const { return *reinterpret_cast<Header*>(fixed_.get()); }

  Descriptor file_;
  int launched_ = 0;
  Mapping fixed_;
  mutable std::map<int, Mapping> spawned_slots_;
};

}  // namespace strictmpi
