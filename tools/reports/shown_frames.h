// Shortens stacks for the formats that people read. The JSON report keeps them whole.
#pragma once

#include "reports/finding.h"

namespace strictmpi::reports {

// Returns a long C++ name without the contents of its template arguments and parameters.
std::string shortened_function(const std::string& name);

// Returns the stack with shortened names, in which every frame has one. A run of unknown frames becomes one frame.
SourceStack shown_frames(const SourceStack& stack);

}  // namespace strictmpi::reports
