// Makes one rank as late as it can be: it starts each send, access and poll only once the other ranks can do no more.
// The ranks show in their slots when they are idle, so this works on one host only. A mistake here can only change the
// timing.
#pragma once

#include "runtime/base/clock.h"

namespace strictmpi {

// A rank counts as idle until it takes its next packet, or calls show_as_busy().
void show_as_idle();
void show_as_busy();

class Starvation {
 public:
  // Other ranks may compute, or wait for this one outside MPI. So a wait ends after `timeout`.
  explicit Starvation(Clock::duration timeout) : timeout_(timeout) {}

  void wait_for_other_ranks();

 private:
  Clock::duration timeout_;
};

}  // namespace strictmpi
