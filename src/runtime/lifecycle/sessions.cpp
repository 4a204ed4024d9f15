#include "runtime/lifecycle/sessions.h"

#include "runtime/comm_constructors/connections.h"
#include "runtime/lifecycle/initialization.h"
#include "runtime/objects/observer.h"

namespace strictmpi {

Ref<Session> session_init(Errhandler& errhandler) {
  begin_using_mpi();
  Ref<Session> session = make_session(errhandler);
  ++job().open_sessions;
  job().has_dynamic_connections = true;
  return session;
}

void session_finalize(Session& session) {
  const SessionId id = session.session;
  observer().finalizing(id);
  disconnect_all(id);
  observer().finalized(id);
  record_session_finalized(id);
  --job().open_sessions;
  session.release();
  end_using_mpi();
}

}  // namespace strictmpi
