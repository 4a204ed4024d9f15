#include "checks/reductions/user_operations.h"

#include <absl/cleanup/cleanup.h>

#include "checks/common/user_operation.h"
#include "checks/memory/checksum.h"
#include "checks/reductions/trials.h"
#include "checks/reports/reporter.h"
#include "generated/catalogue.h"
#include "runtime/base/hash_tables.h"
#include "runtime/errors/unchecked.h"
#include "runtime/reductions/op.h"

namespace strictmpi::checks {
namespace {

// A trial copies the process's page tables, so there are few of them.
constexpr int kMostTrials = 24;

struct TriedSite {
  Count applications = 0;
  Count final_applications = 0;
};

struct TriedSites {
  HashMap<StackId, TriedSite> by_stack;
  int trials = 0;
};

// The operands of a program's first reductions are often all zero, so later ones are tried too.
bool is_due(Count& applications) {
  ++applications;
  return applications == 1 || applications == 10 || applications == 100;
}

Trials choose_trials(const OpApplication& application) {
  TriedSite& site = singleton<TriedSites>().by_stack[application.reduction.site.stack];
  Trials trials;
  if (application.op.function_identity == 0) return trials;
  trials.length = application.in.count > 1 && is_due(site.applications);
  trials.order = application.op.is_commutative && application.is_final && is_due(site.final_applications);
  // That trial uses an operand twice, which means nothing for a list, a record or a mask of ranks.
  const Basic* basic = application.type.layout->as_basic();
  trials.grouping = trials.order && basic != nullptr && basic->category == Category::kFloatingPoint;
  return trials;
}

// Returns the trials that the function fails.
Trials try_again(const OpApplication& application, const Operands& operands, Trials due) {
  const Trials wanted = operands.decisive_among(due, application.inout);
  if (!wanted.any()) return {};
  if (++singleton<TriedSites>().trials <= kMostTrials) return run_trials(application, operands, wanted);
  note_unchecked(Unchecked::kUserOperations);
  return {};
}

void report_for(const OpApplication& application, Problem problem) {
  problem.blame(application.reduction);
  report(std::move(problem));
}

}  // namespace

void apply_and_check(const OpApplication& application) {
  const auto& [op, in, inout, type, reduction, is_final] = application;
  const BufferCallbackScope callback;
  const Trials due = choose_trials(application);
  const std::optional<Operands> operands = due.any() ? Operands::of(application) : std::nullopt;
  const std::uint64_t input_before = may_take_checksums() ? checksum_of(in) : 0;
  {
    const Op* const outer = std::exchange(running_user_operation, &op);
    const absl::Cleanup restore = [outer] { running_user_operation = outer; };
    op.call_function(in, inout, type);
  }
  // The trials mean nothing for a function that has its operands the wrong way round.
  if (may_take_checksums() && checksum_of(in) != input_before)
    return report_for(application, problem::OpWritesInput{op.label(), op.made()});
  const Trials failed = operands ? try_again(application, *operands, due) : Trials();
  if (failed.length) return report_for(application, problem::OpIgnoresLength{op.label(), op.made()});
  if (failed.order) report_for(application, problem::OpNotCommutative{op.label(), op.made()});
  if (failed.grouping) report_for(application, problem::OpNotAssociative{op.label(), op.made()});
}

}  // namespace strictmpi::checks
