// Finds a rival of a wildcard receive: a message that the receive could have taken instead of its own, and that would
// have had another type or been too long. One run proves that.
//
// A rank's wildcard receives are numbered as they are posted, and each number is an epoch of vector clocks. Whoever
// learns that a receive is matched gets its epoch. A later message is a rival if it is the first from its source that
// the wildcard matches, and its clock lacks that epoch.
#pragma once

#include "checks/signatures/signature.h"
#include "runtime/p2p/match.h"

namespace strictmpi::checks {

// See the Observer's functions.
Observer::WildcardComparison compare_with_wildcards(const MatchAfterWildcards& later);
ClockEpoch revealed_wildcard(const MatchKey& wanted, const MatchKey& message, Count wildcards);

// Called with the mismatch details of each message that has had them fetched.
void report_if_rival(const Match& match, const Signature& sent, const ShownCall& send);

}  // namespace strictmpi::checks
