// The scheduler of a run under --record, --replay or --explore. It logs every choice, and follows the monitor's plan
// for as long as the program does.
#pragma once

#include "runtime/scheduler/scheduler.h"

namespace strictmpi {

// `resume` is called when the scheduler stops following the plan, to carry out what has been held back for it.
void install_recording_scheduler(const protocol::Plan& plan, void (*resume)());

}  // namespace strictmpi
