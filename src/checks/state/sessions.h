// Checks that all objects of a call belong to the same open session. The world model counts as a session. The first
// argument that has a session determines the session of the call.
#pragma once

#include "checks/common/name.h"
#include "runtime/communicators/session.h"
#include "runtime/state/job.h"

namespace strictmpi::checks {

void check_session(SessionId session, Name name);
void report_mixed_sessions(SessionId session, Name name);

// Checks that an argument's session is open, and is the same as that of the other arguments.
inline void in_session(SessionId session, Name name) {
  SessionId& of_call = ActiveCall::current->session;
  const bool has_only_world_model = likely(job().phase == Phase::kRunning) && likely(job().open_sessions == 0);
  if (likely(of_call == kNoSession) && likely(session == kWorldModel) && has_only_world_model) {
    of_call = session;
  } else if (session != of_call && session != kNoSession) {
    check_session(session, name);
  }
}

// Checks only that the session is the same as that of the other arguments. Used for requests.
inline void in_same_session(SessionId session, Name name) {
  SessionId& of_call = ActiveCall::current->session;
  if (of_call == kNoSession) of_call = session;
  if (session != of_call && session != kNoSession) report_mixed_sessions(session, name);
}

// Reports a group or request that is freed after its session has been finalized. The call is carried out.
void freed_in_time(const Object& object, Name name);

// Reports the use of a function or a constant that a program with only sessions does not have.
void needs_world_model(const char* what);

// Validates the hints of MPI_Session_init.
void can_open_session(const Hints& hints);
Members process_set(std::string_view set_name, Name name);

}  // namespace strictmpi::checks
