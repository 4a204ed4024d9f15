// Error handlers, and the base class of the objects that have one. The API layer invokes the handlers.
#pragma once

#include <functional>

#include "runtime/objects/attributes.h"

namespace strictmpi {

class ErrorTarget;

class Errhandler : public Object {
 public:
  static constexpr Kind kKind = Kind::kErrhandler;
  enum class Action { kFatal, kAbort, kReturn, kCallProgram };
  // A callback returns the error code that the MPI call is to return.
  using Callback = std::function<int(ErrorTarget& target, int code)>;

  explicit Errhandler(Action action) : Object(kKind), action(action) {}
  Errhandler(Kind made_for, Callback callback)
      : Object(kKind), action(Action::kCallProgram), made_for(made_for), callback(std::move(callback)) {}

  bool ends_job() const { return action == Action::kFatal || action == Action::kAbort; }

  const Action action;
  const std::optional<Kind> made_for;
  const Callback callback;
};

Errhandler& predefined_errhandler(Errhandler::Action action);

// Returns the handler in force before MPI_Init and after MPI_Finalize, which the predefined communicators also start
// with.
Errhandler& initial_errhandler();

// An object that errors are raised on.
class ErrorTarget : public Attributed {
 public:
  using Attributed::Attributed;

  Ref<Errhandler> errhandler = predefined_errhandler(Errhandler::Action::kFatal);
};

}  // namespace strictmpi
