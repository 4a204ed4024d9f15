#include "checks/arguments/fortran.h"

#include <absl/strings/match.h>

#include "checks/placement/containing_object.h"
#include "checks/reports/reporter.h"
#include "checks/variables/argument_sources.h"
#include "checks/variables/scalar_position.h"
#include "generated/catalogue.h"
#include "runtime/state/job.h"

namespace strictmpi::checks {
namespace {

void has_ierror(const FortranCall& call) {
  const protocol::FortranStatement& statement = calling_statement();
  if (statement.arguments != call.expected_arguments - 1) return;
  const char* function = ActiveCall::current->function().name;
  if (!absl::EqualsIgnoreCase(statement.subroutine, function)) return;
  call.lacks_ierror = true;
  report(problem::ArgumentNoIerror{function});
}

void is_wide(Address address, std::string_view parameter) {
  // The generated entry points name their parameters with string literals.
  const bool is_default_integer = sources_of(parameter.data()).is_default_integer;
  const std::optional<ContainingObject> container = object_containing(address);
  if (!container || !container->variable || !is_type_binding(*container->variable)) {
    if (is_default_integer) refuse(problem::ArgumentWrongKind{parameter, phrase::a_default_integer()});
    return;
  }
  const protocol::Type* scalar = scalar_at(*container->variable, address).scalar;
  if (scalar == nullptr || scalar->form != protocol::Type::Form::kSigned || scalar->bytes >= Count{sizeof(Address)})
    return;
  refuse(container->shown_in(problem::ArgumentWrongKind{parameter, describe_scalar_at(*container->variable, address)}));
}

}  // namespace

void check_fortran_call(const FortranCall& call) {
  if (!job().is_active()) return;
  if (call.expected_arguments > 0) has_ierror(call);
  for (const FortranCall::Argument& argument : call.arguments()) {
    if (argument.wide_integer != 0) is_wide(argument.wide_integer, argument.parameter);
  }
}

}  // namespace strictmpi::checks
