#include "runtime/objects/errhandler.h"

#include "runtime/base/no_destructor.h"
#include "runtime/config/options.h"

namespace strictmpi {
namespace {

struct PredefinedErrhandlers {
  std::array<Ref<Errhandler>, 3> by_action{make_ref<Errhandler>(Errhandler::Action::kFatal),
                                           make_ref<Errhandler>(Errhandler::Action::kAbort),
                                           make_ref<Errhandler>(Errhandler::Action::kReturn)};
};

}  // namespace

Errhandler& predefined_errhandler(Errhandler::Action action) {
  return *singleton<PredefinedErrhandlers>().by_action.at(static_cast<std::size_t>(action));
}

Errhandler& initial_errhandler() {
  const std::string& name = process_options().initial_errhandler;
  if (name == "mpi_errors_return") return predefined_errhandler(Errhandler::Action::kReturn);
  if (name == "mpi_errors_abort") return predefined_errhandler(Errhandler::Action::kAbort);
  return predefined_errhandler(Errhandler::Action::kFatal);
}

}  // namespace strictmpi
