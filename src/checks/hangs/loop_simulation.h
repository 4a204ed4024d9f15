// Finds out what a polling loop would do if all its polls failed, by running it on in a copy of the process.
//
// The copy can read nothing from outside: its clocks and shared memory are gone, and any system call but a sleep ends
// it, as does any MPI operation. Its memory is write-protected, so that it knows which pages change. If its registers
// and those pages are the same at two polls, the loop is endless. The real process only waits for the answer.
#pragma once

#include <optional>

#include "runtime/base/types.h"

namespace strictmpi::checks {

struct EndlessLoop {
  // The polls after the current one, up to the end of the first repetition.
  Count polls = 0;
  // Whether they all are the current call again, with the same arguments.
  bool repeats_current_call = true;
};

struct Simulation {
  // Set in the copy, which has to return to the program from a poll that fails.
  bool is_copy = false;
  std::optional<EndlessLoop> loop = std::nullopt;
};

// Must be called within a poll.
Simulation simulate_loop();

}  // namespace strictmpi::checks
