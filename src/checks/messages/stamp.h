// What the checks put into the stamp of a message's envelope.
#pragma once

#include "checks/signatures/signature.h"
#include "runtime/calls/stack.h"
#include "runtime/datatypes/datatype.h"

namespace strictmpi::checks {

struct StampParts {
  Pattern pattern : kPatternBits;
  Pattern is_ready : 1;
  StackId site;
};

// If not, the signatures may still match for a particular length.
inline bool do_patterns_match(Pattern sent, Pattern received) {
  if (sent == received) return true;
  static const Pattern packed = pattern_of(*named_datatype("MPI_PACKED").layout);
  // A receive of MPI_PACKED matches anything too, but needs the sender's types for MPI_Unpack.
  return sent == packed;
}

}  // namespace strictmpi::checks
