// This process's state as a member of its job (identity, phase and thread level), and its view of the job's shared
// memory.
#pragma once

#include <optional>
#include <string>

#include "runtime/base/no_destructor.h"
#include "runtime/calls/call.h"
#include "runtime/transport/job_memory.h"

namespace strictmpi {

enum class ThreadLevel { kSingle, kFunneled, kSerialized, kMultiple };

inline const char* name_of(ThreadLevel level) {
  static constexpr const char* kNames[] = {"MPI_THREAD_SINGLE", "MPI_THREAD_FUNNELED", "MPI_THREAD_SERIALIZED",
                                           "MPI_THREAD_MULTIPLE"};
  return kNames[static_cast<int>(level)];
}

// Returns a value that differs between any two live threads. Unlike std::this_thread::get_id(), it needs no function
// call.
inline const void* this_thread_tag() {
  return __builtin_thread_pointer();
}

struct Job {
  // Whether the program may call MPI.
  bool is_active() const { return phase == Phase::kRunning || open_sessions > 0; }

  // The phase of the world model, which MPI_Init and MPI_Finalize advance. MPI's timer functions read `phase` and
  // `open_sessions` without the lock.
  std::atomic<Phase> phase = Phase::kStarting;
  std::atomic<int> open_sessions = 0;
  // The process has opened a session, spawned or connected, so it can depend on a process that need not wait for it.
  bool has_dynamic_connections = false;
  Call initialized_by = kUnknownCall;
  // Set on entry to MPI_Finalize, while callbacks can still use MPI.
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

// Returns the job's shared memory on this host, which is mapped on first use. A program that was started without a
// launcher creates its own.
const JobMemory& job_memory();
RankSlot& own_slot();

inline bool is_in_own_job(Peer peer) {
  return peer.job == job().self.job;
}

inline bool shares_memory_with(Peer peer) {
  return is_in_own_job(peer) && job_memory().slot(static_cast<int>(peer.index)).host == own_slot().host;
}

}  // namespace strictmpi
