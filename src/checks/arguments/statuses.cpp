#include "checks/arguments/statuses.h"

#include "checks/reports/reporter.h"
#include "generated/catalogue.h"

namespace strictmpi::checks {
namespace {

// Returns 1 for data of no known type, since bytes and characters stand for anything too.
Count number_bytes_of(Status::Subject subject) {
  const int number = subject - Status::kFirstNumber;
  return number >= 0 && number <= static_cast<int>(Number::kQuad) ? size_of(static_cast<Number>(number)) : 1;
}

}  // namespace

Status has_count_of(const Status& status, const Datatype& type) {
  // mpi4py reads the count of any status that it copies, compares or unpickles from.
  if (!is_in_python) {
    if (status.subject == Status::kSend) report(problem::StatusUndefined{phrase::of_a_send()});
    if (status.subject == Status::kCancelledOperation) report(problem::StatusUndefined{phrase::of_a_cancellation()});
    if (status.subject == Status::kNoOperation) report(problem::StatusUndefined{phrase::of_a_failed_test()});
  }
  const Count described = number_bytes_of(status.subject);
  const Count asked = number_bytes_of(Status::subject_of(*type.layout));
  if (described != asked && described > 1 && asked > 1) report(problem::StatusDatatype{described, type.label(), asked});
  return status;
}

}  // namespace strictmpi::checks
