#include "runtime/errors/records.h"

#include <map>

#include "runtime/base/no_destructor.h"
#include "runtime/errors/unchecked.h"

namespace strictmpi {
namespace {

struct Ring {
  std::array<std::shared_ptr<const ErrorRecord>, kErrorSlots + 1> slots;
  int latest = 0;
};

using Rings = std::map<ErrorClass, Ring>;

}  // namespace

int record_error(const Problem& problem, std::shared_ptr<const ErrorRecord> cause) {
  ErrorRecord record{problem.entry, problem.error_class, problem.message, problem.locations(), std::move(cause)};
  Ring& ring = singleton<Rings>()[problem.error_class];
  ring.latest = ring.latest % kErrorSlots + 1;
  if (ring.slots[ring.latest]) note_unchecked(Unchecked::kErrorRecords);
  ring.slots[ring.latest] = std::make_shared<const ErrorRecord>(std::move(record));
  return ring.latest;
}

std::shared_ptr<const ErrorRecord> find_error(ErrorClass error_class, int slot) {
  if (slot < 1 || slot > kErrorSlots) return nullptr;
  return singleton<Rings>()[error_class].slots[slot];
}

}  // namespace strictmpi
