// Keeps the problems behind the error codes that calls have returned, so that a code can be explained later. An error
// code is a class and a slot. Slots are reused in a ring, so only the latest records of each class survive.
#pragma once

#include <memory>
#include <string>
#include <vector>

#include "runtime/errors/problem.h"

namespace strictmpi {

// A problem as it was when a call returned it.
struct ErrorRecord {
  const CatalogueEntry* entry;
  ErrorClass error_class;
  std::string message;
  std::vector<Location> locations;
  std::shared_ptr<const ErrorRecord> cause;
};

// Each class keeps its latest records in slots 1 to kErrorSlots.
inline constexpr int kErrorSlots = 240;

// Returns the slot of the new record.
int record_error(const Problem& problem, std::shared_ptr<const ErrorRecord> cause);

// Returns null if the slot has never been used.
std::shared_ptr<const ErrorRecord> find_error(ErrorClass error_class, int slot);

}  // namespace strictmpi
