#include "checks/packing/units.h"

#include <map>

#include "checks/common/pedantic.h"
#include "checks/packing/packed_types.h"
#include "checks/reports/reporter.h"
#include "generated/catalogue.h"
#include "runtime/base/hash_tables.h"

namespace strictmpi::checks {
namespace {

// What the next call of a sequence has to give.
struct NextStep {
  Count size;
  Count position;
  Context comm;
  Call previous;
};

using NextSteps = std::map<Address, NextStep>;

struct PackingSequences {
  NextSteps of_packing;
  NextSteps of_unpacking;
  // A finding takes a checksum of the whole unit, which is too slow for each of a site's calls.
  HashSet<StackId> reported_sites;
};

std::optional<Problem> break_in_sequence(const NextSteps& steps, const PackingStep& step) {
  if (step.positions.begin == 0) return std::nullopt;
  const auto found = steps.find(step.packed);
  if (found == steps.end()) return problem::TypePackingSequence{phrase::begins_at(step.positions.begin), {}};
  const NextStep& next = found->second;
  if (next.position != step.positions.begin)
    return problem::TypePackingSequence{phrase::goes_on_at(step.positions.begin, next.position), next.previous};
  if (next.size != step.size)
    return problem::TypePackingSequence{phrase::gives_other_size(step.size, next.size), next.previous};
  if (next.comm != step.comm.context) return problem::TypePackedComm{step.comm.label(), next.previous};
  return std::nullopt;
}

// Returns whether the step continues its sequence, or begins one.
bool follow_sequence(NextSteps& steps, const PackingStep& step) {
  const std::optional<Problem> problem = break_in_sequence(steps, step);
  steps.insert_or_assign(step.packed, NextStep{step.size, step.positions.end, step.comm.context, current_call()});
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
  if (!is_packed(*sent.layout) || std::string_view(current_function()).find("_init") != std::string_view::npos) return;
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
