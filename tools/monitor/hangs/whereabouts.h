#pragma once

#include "monitor/hangs/survey.h"
#include "monitor/symbolizer.h"

namespace strictmpi::monitor {

// Where every rank stands, given the answers to a survey.
std::vector<SourceLocation> locate_all_ranks(const Standings& answers, const Survey& survey, Roster& roster,
                                             Symbolizer& symbolizer);

}  // namespace strictmpi::monitor
