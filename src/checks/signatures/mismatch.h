// Turns a difference between two type signatures into a problem, and compares the signatures of buffers within one
// call.
#pragma once

#include "checks/signatures/signature.h"
#include "runtime/datatypes/buffer.h"
#include "runtime/errors/problem.h"

namespace strictmpi::checks {

// `source` and `destination` describe where each of the two datatypes was given.
Problem problem_of(const Difference& difference, const Text& source, const Text& destination);

// Reports a mismatch in data that moves between two buffers of one call, as in MPI_Put.
void signatures_match(const Buffer& from, const char* from_parameter, const Buffer& to, const char* to_parameter);

// Like signatures_match(), but returns the problem so that the caller can add to it.
std::optional<Problem> compare_signatures(const Buffer& from, const char* from_parameter, const Buffer& to,
                                          const char* to_parameter);

}  // namespace strictmpi::checks
