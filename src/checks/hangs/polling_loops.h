// Treats a polling loop as a wait where it is proved endless (loop_simulation.h).
//
// The simulation shows that the loop goes on for as long as its polls fail. The rank then watches the real loop make
// those polls and fail, and so knows their wait-for edges. It is blocked in them until anything happens.
#pragma once

#include "runtime/objects/observer.h"
#include "runtime/progress/wait.h"
#include "runtime/protocol/wait_state.h"

namespace strictmpi::checks {

// Changes whenever a packet moves or a poll succeeds.
using Activity = std::pair<std::uint64_t, std::uint64_t>;
Activity current_activity();

// Both functions are called in a poll that has failed. The second returns whether it has completed the proof.
void begin_loop_proof();
bool continue_loop_proof(const Wait& poll);
void forget_loop_proof();

// Returns the loop as a wait, or null unless it is proved endless and nothing has happened since.
const protocol::Wait* endless_loop();
std::uint64_t version_of_endless_loop();

// See Observer::may_buffer_tested_sends() and Observer::examine_loop_of_test().
bool has_time_for_loop_proof();
Observer::Loop examine_test_loop();

}  // namespace strictmpi::checks
