// Relates findings about pending operations to their causes, so that one missing wait is one finding.
//
// Misuse of a pending buffer belongs to the line that started the operation, whichever call touches the memory next.
// The requests that one function never completes are one finding, and misuse of their buffers is its consequence.
#pragma once

#include "reports/report.h"

namespace strictmpi::reports {

bool is_never_completed(const Finding& finding);

// Returns the call that started the operation, if the finding is about the misuse of its buffer, and otherwise null.
const SourceLocation* misused_operation(const Finding& finding);

// Returns the calls that a finding of either kind belongs to, or none for any other finding.
std::vector<const SourceLocation*> causes_of(const Finding& finding);

// Returns the call with only its calling_frame().
SourceLocation without_callers(const SourceLocation& location);

// Returns a key that is equal for calls of the same function on the same line, whatever their callers.
std::string line_key(const SourceLocation& location);

// Adds the lines of `other` to a finding about the requests of the same function.
void add_request_lines(Finding& known, const Finding& other);

// Removes the findings that are consequences, and tells the first of them and their count with their cause. Returns the
// former indices of the removed findings, the highest first.
std::vector<std::size_t> fold_consequences(Report& report);

}  // namespace strictmpi::reports
