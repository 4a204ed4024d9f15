#include "checks/lifetimes/leaks.h"

#include "checks/reports/reporter.h"
#include "generated/catalogue.h"
#include "runtime/objects/handle_table.h"
#include "runtime/objects/memory.h"
#include "runtime/processes/names.h"
#include "runtime/processes/ports.h"
#include "runtime/processes/spawn.h"
#include "runtime/requests/generalized.h"
#include "runtime/requests/request.h"

namespace strictmpi::checks {
namespace {

Problem leak_of(const Object& object) {
  const Call& made = object.made();
  const char* maker = made.site.function->name;
  switch (object.kind()) {
    case Kind::kComm:
      return problem::LeakComm{maker, made};
    case Kind::kDatatype:
      return problem::LeakDatatype{maker, made};
    case Kind::kErrhandler:
      return problem::LeakErrhandler{maker, made};
    case Kind::kGroup:
      return problem::LeakGroup{maker, made};
    case Kind::kInfo:
      return problem::LeakInfo{maker, made};
    case Kind::kKeyval:
      return problem::LeakKeyval{maker, made};
    case Kind::kOp:
      return problem::LeakOp{maker, made};
    case Kind::kWindow:
      return problem::LeakWindow{maker, made};
    case Kind::kMessage:
      return problem::MessageNeverReceived{maker, made};
    case Kind::kFile:
      return problem::LeakFile{static_cast<const Attributed&>(object).name, made};
    case Kind::kSession:
      return problem::SessionNotFinalized{made};
    case Kind::kTool:
      return problem::LeakTool{maker, made};
    case Kind::kRequest:
      break;
  }
  return problem::LeakRequest{maker, made};
}

bool is_active_request(const Object& object) {
  return object.kind() == Kind::kRequest && static_cast<const Request&>(object).is_active();
}

bool can_never_complete(const Request& request) {
  const bool is_generalized = dynamic_cast<const GeneralizedRequest*>(&request) != nullptr;
  return request.is_posted() || (is_generalized && request.is_active() && !request.is_complete());
}

void report_never_completed(const Object& request) {
  report(problem::RequestNeverCompleted{request.made().site.function->name, current_function(), request.made()});
}

// A session outlives its objects, MPI_T's objects belong to no session, and the program did not create the parent
// communicator.
bool can_leak(const Object& object) {
  const bool is_exempt = object.kind() == Kind::kSession || object.kind() == Kind::kTool || &object == comm_parent();
  return object.is_held() && !object.is_predefined() && !is_active_request(object) && !is_exempt;
}

bool outlives_mpi(Kind kind) {
  return kind == Kind::kInfo || kind == Kind::kErrhandler;
}

std::vector<Object*> objects_of(Kind kind, SessionId session) {
  std::vector<Object*> objects = handle_table(kind).objects();
  std::erase_if(objects, [session](const Object* object) { return object->session != session; });
  return objects;
}

}  // namespace

void report_active_requests(SessionId session) {
  for (const Object* request : objects_of(Kind::kRequest, session)) {
    if (request->is_held() && is_active_request(*request)) report_never_completed(*request);
  }
}

void report_leaks(SessionId session) {
  for (int kind = 0; kind < kKindCount; ++kind) {
    for (const Object* object : objects_of(static_cast<Kind>(kind), session)) {
      if (can_leak(*object) && !outlives_mpi(object->kind())) report_leak(*object);
    }
  }
  for (const Object* request : objects_of(Kind::kRequest, session)) {
    if (!request->is_held() && can_never_complete(static_cast<const Request&>(*request)))
      report_never_completed(*request);
  }
  if (session != kNoSession) return;
  for (const auto& [base, allocation] : allocations()) report(problem::LeakMemory{allocation.made});
  for (const Call& made : open_ports()) report(problem::LeakPort{made});
  for (const PublishedName& name : published_names()) {
    // A name whose port is closed has been reported.
    if (!is_closed_port(name.port)) report(problem::LeakName{name.published});
  }
}

void report_leaks_at_exit() {
  for (int kind = 0; kind < kKindCount; ++kind) {
    for (const Object* object : handle_table(static_cast<Kind>(kind)).objects()) {
      if (outlives_mpi(object->kind()) && can_leak(*object)) report_leak(*object);
    }
  }
}

void report_leak(const Object& object) {
  report(leak_of(object));
}

}  // namespace strictmpi::checks
