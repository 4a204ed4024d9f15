#include "checks/memory/sound_places.h"

#include "checks/memory/heap.h"

namespace strictmpi::checks {
namespace {

struct RememberedPlace {
  Ref<const CallPath> path;
  // A basic one, which lasts for good.
  const Layout* layout = nullptr;
  std::uint64_t memory_changes = 0;
  Use use = Use::kRead;
  SoundPlace place = {};
};

constexpr int kSlotBits = 8;

struct RememberedPlaces : MadeAtLoad {
  std::array<RememberedPlace, 1 << kSlotBits> slots;
};

// One call site often serves several arrays in turn, so the address counts too.
RememberedPlace& slot_for(const CallPath& path, Address address, Use use) {
  constexpr int kPageBits = 12;
  const std::uint64_t key = address_of(&path) + static_cast<int>(use) + (address >> kPageBits << 1);
  return immortal<RememberedPlaces>().slots[key * kGoldenRatio >> (64 - kSlotBits)];
}

}  // namespace

void remember_place(const Buffer& buffer, Use use, SoundPlace place) {
  if (buffer.layout->as_basic() == nullptr) return;
  const CallPath& path = ActiveCall::current->path();
  slot_for(path, buffer.address, use) = {&path, buffer.layout.get(), memory_changes(), use, place};
}

const SoundPlace* remembered_place(const Buffer& buffer, Use use) {
  const CallPath& path = ActiveCall::current->path();
  const RememberedPlace& known = slot_for(path, buffer.address, use);
  const Layout& layout = *buffer.layout;
  if (known.path.get() != &path || known.layout != &layout || known.use != use) return nullptr;

  const Interval memory = known.place.memory;
  Count bytes = 0;
  const bool is_inside = !__builtin_mul_overflow(buffer.count, layout.size(), &bytes) && bytes > 0 &&
                         buffer.address >= memory.begin && bytes <= memory.end - buffer.address;
  const bool is_aligned = (buffer.address & (layout.alignment() - 1)) == 0;
  return is_inside && is_aligned && known.memory_changes == memory_changes() ? &known.place : nullptr;
}

}  // namespace strictmpi::checks
