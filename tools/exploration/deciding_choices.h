// Describes the few calls in which a failing run differs from a passing one, for the finding.
#pragma once

#include "exploration/analysed_run.h"

namespace strictmpi::exploration {

struct DecidingChoice {
  // The place of the call in the failing run.
  Node node;
  Location call;
  std::string failing;
  std::string passing;
};

// Returns the first choice that the two runs have made differently, if there is one. With `only`, no other counts.
std::optional<DecidingChoice> first_difference(const AnalysedRun& failing, const monitor::RunLog& passing,
                                               std::optional<std::size_t> only = std::nullopt);

// Returns the first few collectives that have left early in the failing run, unless they could in the passing one too.
std::vector<DecidingChoice> early_collectives(const AnalysedRun& failing, const monitor::RunLog& passing);

}  // namespace strictmpi::exploration
