// Decides whether two concurrent accesses to window memory are a data race, and words the finding. Wherever the program
// may have synchronized in a way that the library cannot see, it is assumed to have done so.
#pragma once

#include "checks/races/history.h"

namespace strictmpi::checks {

// Whether `load` is legal polling of a flag that `update` sets.
bool polls_flag(const AccessHistory::Record& load, const AccessHistory::Record& update);

// Takes two accesses of which neither happens before the other, and the bytes that they share. Returns whether a
// conflict was reported.
bool report_if_conflicting(const Window& window, const AccessHistory::Record& earlier,
                           const AccessHistory::Record& later, Interval common);

struct AccessThrough {
  const Window* window;
  const WindowAccess* access;
};

// The same for two accesses that reach the same memory through different windows.
bool report_if_conflicting(AccessThrough one, AccessThrough other, Interval common);

}  // namespace strictmpi::checks
