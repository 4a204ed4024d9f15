#include "checks/arguments/fortran.h"

#include <absl/strings/match.h>

#include "checks/memory/home.h"
#include "checks/reports/reporter.h"
#include "checks/variables/spot.h"
#include "generated/catalogue.h"
#include "runtime/job/job.h"

namespace strictmpi::checks {
namespace {

void has_ierror(const FortranCall& call) {
  const notice::FortranStatement& statement = calling_statement();
  if (statement.arguments != call.expected_arguments - 1) return;
  const char* function = ActiveCall::current->function().name;
  if (!absl::EqualsIgnoreCase(statement.subroutine, function)) return;
  call.lacks_ierror = true;
  report(problem::ArgumentNoIerror{function});
}

void is_wide(Address address, std::string_view parameter) {
  const std::optional<Home> home = home_of(address);
  if (!home || !home->variable || !is_type_binding(*home->variable)) return;
  const notice::Type* scalar = spot_at(*home->variable, address).scalar;
  if (scalar == nullptr || scalar->form != notice::Type::Form::kSigned || scalar->bytes >= Count{sizeof(Address)})
    return;
  refuse(home->shown_in(problem::ArgumentWrongKind{parameter, describe_spot(*home->variable, address)}));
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
