// The MPI_Session object, the process sets, and a record of every session that has been opened. A record outlives its
// session, so that reports can show where the session began and ended. lifecycle/sessions.h opens and closes sessions.
#pragma once

#include "runtime/communicators/attached_buffer.h"
#include "runtime/groups/group.h"
#include "runtime/objects/errhandler.h"
#include "runtime/objects/info.h"

namespace strictmpi {

class Session : public ErrorTarget {
 public:
  static constexpr Kind kKind = Kind::kSession;

  Session() : ErrorTarget(kKind) {}

  Hints hints;
  Ref<AttachedBuffer> attached_buffer;
};

struct SessionRecord {
  // `open` is null once the session has been finalized.
  Session* open = nullptr;
  Site initialized;
  Site finalized = {};
};

Ref<Session> make_session(Errhandler& errhandler);
void record_session_finalized(SessionId id);

// Returns null unless `id` is that of an open session.
Session* find_session(SessionId id);
const SessionRecord& record_of_session(SessionId id);
// Returns the record of the most recently opened session, or null if there is none.
const SessionRecord* last_session();

inline constexpr const char* kProcessSets[] = {"mpi://WORLD", "mpi://SELF"};

// Letter case does not matter in the name.
std::optional<Members> find_process_set(std::string_view name);

}  // namespace strictmpi
