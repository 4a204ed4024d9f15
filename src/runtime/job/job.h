#pragma once

#include <optional>
#include <string>

#include "runtime/base/immortal.h"
#include "runtime/calls/call.h"
#include "runtime/objects/info.h"
#include "runtime/transport/job_memory.h"

namespace strictmpi {

enum class ThreadLevel { kSingle, kFunneled, kSerialized, kMultiple };

inline const char* name_of(ThreadLevel level) {
  static constexpr const char* kNames[] = {"MPI_THREAD_SINGLE", "MPI_THREAD_FUNNELED", "MPI_THREAD_SERIALIZED",
                                           "MPI_THREAD_MULTIPLE"};
  return kNames[static_cast<int>(level)];
}

// The value of the hint mpi_memory_alloc_kinds.
inline constexpr const char* kMemoryKinds = "mpi,system";

// No two threads that run at once have the same. Unlike std::this_thread::get_id(), it takes no call.
inline const void* this_thread_tag() {
  return __builtin_thread_pointer();
}

// This process as a member of its job.
struct Job {
  // Whether the program may call MPI.
  bool is_active() const { return phase == Phase::kRunning || open_sessions > 0; }

  // That of MPI_Init and MPI_Finalize.
  Phase phase = Phase::kStarting;
  int open_sessions = 0;
  // It has opened a session, spawned or connected, so that it can depend on a process that need not wait for it.
  bool has_loose_ties = false;
  Call initialized_by = kUnknownCall;
  // Known from when MPI_Finalize is entered, while callbacks can still use MPI.
  Call finalized_by = kUnknownCall;

  // MPI_Finalize has run the last callback and no session is open, so the program will start nothing more.
  bool is_finalizing = false;
  Peer self;
  std::optional<int> appnum;
  ThreadLevel thread_level = ThreadLevel::kSingle;
  const void* main_thread = nullptr;
};

inline Job& job() {
  static constinit Job own;
  return own;
}

// That of this host. It is mapped on first use. A program that was started by itself makes its own.
const JobMemory& job_memory();
RankSlot& own_slot();

inline bool is_in_own_job(Peer peer) {
  return peer.job == job().self.job;
}

inline bool shares_memory_with(Peer peer) {
  return is_in_own_job(peer) && job_memory().slot(static_cast<int>(peer.index)).host == own_slot().host;
}

// Both are for each MPI_Init and session: before it counts as open, and once it no longer does.
void begin_using_mpi();
void end_using_mpi();

void initialize(ThreadLevel level);
void finalize();

}  // namespace strictmpi
