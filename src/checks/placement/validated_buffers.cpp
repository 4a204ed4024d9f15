#include "checks/placement/validated_buffers.h"

#include "checks/memory/heap.h"

namespace strictmpi::checks {
namespace {

struct ValidatedEntry {
  Ref<const CallPath> path;
  // The layout is that of a basic datatype, and so is never destroyed.
  const Layout* layout = nullptr;
  std::uint64_t memory_changes = 0;
  Use use = Use::kRead;
  ValidatedMemory validated = {};
};

constexpr int kSlotBits = 8;

struct ValidatedEntries : ConstructedAtLoad {
  std::array<ValidatedEntry, 1 << kSlotBits> slots;
};

// One call site often serves several arrays in turn, so the address is part of the key.
ValidatedEntry& slot_for(const CallPath& path, Address address, Use use) {
  constexpr int kPageBits = 12;
  const std::uint64_t key = address_of(&path) + static_cast<int>(use) + (address >> kPageBits << 1);
  return singleton<ValidatedEntries>().slots[key * kGoldenRatio >> (64 - kSlotBits)];
}

}  // namespace

void remember_validated(const Buffer& buffer, Use use, ValidatedMemory validated) {
  if (buffer.layout->as_basic() == nullptr) return;
  const CallPath& path = ActiveCall::current->path();
  slot_for(path, buffer.address, use) = {&path, buffer.layout.get(), memory_changes(), use, validated};
}

const ValidatedMemory* find_validated(const Buffer& buffer, Use use) {
  const CallPath& path = ActiveCall::current->path();
  const ValidatedEntry& known = slot_for(path, buffer.address, use);
  const Layout& layout = *buffer.layout;
  if (known.path.get() != &path || known.layout != &layout || known.use != use) return nullptr;

  const Interval memory = known.validated.memory;
  Count bytes = 0;
  const bool is_inside = !__builtin_mul_overflow(buffer.count, layout.size(), &bytes) && bytes > 0 &&
                         buffer.address >= memory.begin && bytes <= memory.end - buffer.address;
  const bool is_aligned = (buffer.address & (layout.alignment() - 1)) == 0;
  if (!is_inside || !is_aligned || known.memory_changes != memory_changes()) return nullptr;
  const Address end_slot = known.validated.vector_end_slot;
  return end_slot == 0 || buffer.address + bytes <= read_slot(end_slot) ? &known.validated : nullptr;
}

}  // namespace strictmpi::checks
