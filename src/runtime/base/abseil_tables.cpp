// Debian 12's static Abseil can be linked into a shared library, except for the object file of its hash tables, which
// has a thread-local variable that only programs can address. This file defines what the tables' header declares, so
// that the linker never takes that object file.

#include <absl/container/flat_hash_map.h>

#include <algorithm>
#include <stdexcept>

#if ABSL_LTS_RELEASE_VERSION == 20220623

// NOLINTBEGIN(readability-identifier-naming): Abseil's names
namespace absl {
ABSL_NAMESPACE_BEGIN
namespace container_internal {

constexpr ctrl_t kNoSlot = ctrl_t::kEmpty;

alignas(16) const ctrl_t kEmptyGroup[16] = {ctrl_t::kSentinel, kNoSlot, kNoSlot, kNoSlot, kNoSlot, kNoSlot,
                                            kNoSlot,           kNoSlot, kNoSlot, kNoSlot, kNoSlot, kNoSlot,
                                            kNoSlot,           kNoSlot, kNoSlot, kNoSlot};

// Only a build with assertions calls this, to shuffle the order of elements.
bool ShouldInsertBackwards(size_t /*hash*/, const ctrl_t* /*ctrl*/) {
  return false;
}

void ConvertDeletedToEmptyAndFullToDeleted(ctrl_t* ctrl, size_t capacity) {
  for (size_t slot = 0; slot < capacity; ++slot) ctrl[slot] = IsFull(ctrl[slot]) ? ctrl_t::kDeleted : ctrl_t::kEmpty;
  // The first control bytes are repeated after the sentinel.
  std::copy_n(ctrl, std::min(capacity, NumClonedBytes()), ctrl + capacity + 1);
}

[[noreturn]] void HashTableSizeOverflow() {
  throw std::length_error("a hash table is too large");
}

template FindInfo find_first_non_full(const ctrl_t*, size_t, size_t);

}  // namespace container_internal
ABSL_NAMESPACE_END
}  // namespace absl
// NOLINTEND(readability-identifier-naming)

#endif
