#include "runtime/objects/handle_table.h"

#include <algorithm>

#include "generated/catalogue.h"
#include "runtime/config/options.h"

namespace strictmpi {

void HandleTable::grow(Kind kind) {
  const auto limit = static_cast<std::size_t>(process_options().max_handles);
  if (size_ >= limit) refuse(problem::ResourceHandles{.limit = limit, .type = type_name(kind)});

  const std::vector<Slot> old_slots = std::exchange(slots_, std::vector<Slot>(2 * slots_.size()));
  slot_mask_ = slots_.size() - 1;
  for (const Slot& slot : old_slots) {
    if (slot.object != nullptr) slots_[slot_of(slot.serial)] = slot;
  }
  capacity_ = std::min(limit, slots_.size() / 2);
}

void HandleTable::distinguish_rank(std::uint32_t rank) {
  constexpr int kUnflippedBits = 16;
  if (last_number_ == 0 && !has_wrapped_) flipped_bits_ = rank << kUnflippedBits & serial_mask_;
}

std::uint32_t HandleTable::next_available_serial(Kind kind) {
  make_room(kind);
  do {
    const bool wraps = last_number_ >= serial_mask_;
    has_wrapped_ |= wraps;
    last_number_ = wraps ? 1 : last_number_ + 1;
  } while (!is_available(last_number_ ^ flipped_bits_));
  return last_number_ ^ flipped_bits_;
}

std::vector<Object*> HandleTable::objects() const {
  std::vector<Object*> objects;
  for (const Slot& slot : slots_) {
    if (slot.object != nullptr) objects.push_back(slot.object);
  }
  std::ranges::sort(objects, {}, [this](const Object* object) { return number_of(object->handle().serial); });
  return objects;
}

}  // namespace strictmpi
