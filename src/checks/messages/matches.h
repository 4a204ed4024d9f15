// Checks each point-to-point message against its receive, for matching type signatures and for ready sends that came
// too early. The stamp in the envelope holds a hash of the signature, which decides nearly all cases. For the rest the
// receiver fetches mismatch details from the sender, once for each pair of call sites and of datatypes.
#pragma once

#include "runtime/p2p/match.h"

namespace strictmpi::checks {

Stamp stamp_of(const Layout& sent, StackId site, bool is_ready);

Observer::Fit check_match(const Match& match);

std::string details_of_send(const Call& send, const Layout& sent);
SenderDetails check_with_details(const Match& match, std::string_view details);

}  // namespace strictmpi::checks
