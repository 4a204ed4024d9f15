#include "checks/packing/units.h"

#include <map>

#include "checks/common/pedantic.h"
#include "checks/common/persistent.h"
#include "checks/packing/packed_types.h"
#include "checks/reports/reporter.h"
#include "generated/catalogue.h"
#include "runtime/base/hash_tables.h"

namespace strictmpi::checks {
namespace {

// The arguments that a call has to give to continue a sequence: the size, the position and the communicator.
using NextStep = std::tuple<Count, Count, Context>;

// Several sequences can go through one buffer at a time, as when threads unpack it.
struct NextStepsOfBuffer {
  HashSet<NextStep> all;
  NextStep latest;
  std::optional<Call> previous;
};

using NextSteps = std::map<Address, NextStepsOfBuffer>;

struct PackingSequences {
  NextSteps of_packing;
  NextSteps of_unpacking;
  // A finding takes a checksum of the whole unit, which is too slow for each of a site's calls.
  HashSet<StackId> reported_sites;
};

std::optional<Problem> break_in_sequence(const NextStepsOfBuffer& next, const PackingStep& step) {
  const Count given = step.positions.begin;
  if (given == 0 || next.all.contains({step.size, given, step.comm.context})) return std::nullopt;
  if (!next.previous) return problem::TypePackingSequence{phrase::begins_at(given), {}};
  const auto [size, position, comm] = next.latest;
  if (position != given) return problem::TypePackingSequence{phrase::goes_on_at(given, position), *next.previous};
  if (size != step.size) return problem::TypePackingSequence{phrase::gives_other_size(step.size, size), *next.previous};
  return problem::TypePackedComm{step.comm.label(), *next.previous};
}

// Returns whether the step continues a sequence, or begins one.
bool follow_sequence(NextSteps& steps, const PackingStep& step) {
  NextStepsOfBuffer& next = steps[step.packed];
  const std::optional<Problem> problem = break_in_sequence(next, step);
  next.latest = {step.size, step.positions.end, step.comm.context};
  next.all.insert(next.latest);
  next.previous = current_call();
  if (problem) report(*problem);
  return !problem;
}

void report_if_intact(Address byte, const Problem& problem) {
  auto& reported_sites = singleton<PackingSequences>().reported_sites;
  if (reported_sites.contains(current_call().site.stack) || !is_packing_unit_intact_at(byte)) return;
  reported_sites.insert(current_call().site.stack);
  report(problem);
}

}  // namespace

void packs_in_sequence(const PackingStep& step) {
  if (is_pedantic) follow_sequence(singleton<PackingSequences>().of_packing, step);
}

void unpacks_in_sequence(const PackingStep& step) {
  if (!is_pedantic || !follow_sequence(singleton<PackingSequences>().of_unpacking, step)) return;
  const Address first = step.packed + step.positions.begin;
  const std::optional<PackingUnit> unit = step.positions.length() > 0 ? packing_unit_at(first) : std::nullopt;
  if (!unit) return;
  if (unit->start != step.packed) {
    const std::string where =
        unit->start < step.packed ? phrase::inside_unit(step.packed - unit->start) : phrase::past_unit();
    report_if_intact(first, problem::TypePackingUnit{where, unit->origin});
  } else if (step.positions.begin == 0 && unit->comm && *unit->comm != step.comm.context) {
    report_if_intact(first, problem::TypePackedComm{step.comm.label(), unit->origin});
  }
}

void sent_as_packed(const Buffer& sent, const Comm& comm) {
  // A persistent request's buffer is packed later.
  if (!is_packed(*sent.layout) || is_making_persistent_request()) return;
  const std::optional<PackingUnit> unit = packing_unit_at(sent.address);
  if (unit && !unit->is_message && unit->comm && *unit->comm != comm.context)
    report_if_intact(sent.address, problem::TypePackedComm{comm.label(), unit->origin});
}

void forget_packing_positions(Interval released) {
  auto& sequences = singleton<PackingSequences>();
  for (NextSteps* steps : {&sequences.of_packing, &sequences.of_unpacking})
    steps->erase(steps->lower_bound(released.begin), steps->lower_bound(released.end));
}

}  // namespace strictmpi::checks
