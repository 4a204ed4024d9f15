// Maps the serial numbers in handles to objects, with one table for each kind. A handle is looked up and never
// dereferenced, so a stale or invalid one is detected. The tables do not own their objects.
#pragma once

#include <cstdint>
#include <vector>

#include "runtime/base/no_destructor.h"
#include "runtime/objects/object.h"

namespace strictmpi {

// The objects of one kind by serial number. A serial's low bits are its slot, so a look-up is one load; serials whose
// slot is taken are skipped. No serial is issued again until the counter wraps.
//
// A serial is the counter's value with some high bits flipped, which differ from rank to rank. So a handle that has
// been sent to another rank names no object there.
class HandleTable {
 public:
  explicit HandleTable(int serial_bits = Handle::kSerialBits) : serial_mask_((1U << serial_bits) - 1) {}

  Object* find(std::uint32_t serial) const {
    const Slot& slot = slots_[slot_of(serial)];
    return slot.serial == serial ? slot.object : nullptr;
  }
  // Returns the counter's value for a serial, by which reports number the objects.
  std::uint32_t number_of(std::uint32_t serial) const { return serial ^ flipped_bits_; }
  bool was_issued(std::uint32_t serial) const {
    return serial != 0 && number_of(serial) != 0 && (has_wrapped_ || number_of(serial) <= last_number_);
  }
  // Does nothing once a serial has been issued.
  void distinguish_rank(std::uint32_t rank);

  // Throws if add() would, so that a call can be refused before it has had any effect.
  void make_room(Kind kind) {
    if (size_ >= capacity_) grow(kind);
  }
  std::uint32_t add(Object& object) {
    const bool can_take_next = likely(size_ < capacity_) && likely(is_available((last_number_ + 1) ^ flipped_bits_));
    const std::uint32_t serial = can_take_next ? ++last_number_ ^ flipped_bits_ : next_available_serial(object.kind());
    slots_[slot_of(serial)] = {serial, &object};
    ++size_;
    return serial;
  }
  void remove(std::uint32_t serial) {
    slots_[slot_of(serial)] = {};
    --size_;
  }

  std::size_t size() const { return size_; }
  // Returns the objects by serial number, which is oldest first until the counter wraps.
  std::vector<Object*> objects() const;

 private:
  struct Slot {
    std::uint32_t serial = 0;
    Object* object = nullptr;
  };

  std::size_t slot_of(std::uint32_t serial) const { return serial & slot_mask_; }
  bool is_available(std::uint32_t serial) const {
    return likely(serial != 0) && likely(serial <= serial_mask_) && likely(slots_[slot_of(serial)].object == nullptr);
  }
  [[gnu::noinline]] std::uint32_t next_available_serial(Kind kind);
  STRICTMPI_RARE void grow(Kind kind);

  std::vector<Slot> slots_{8};
  std::size_t slot_mask_ = slots_.size() - 1;
  std::size_t size_ = 0;
  std::size_t capacity_ = 0;
  std::uint32_t serial_mask_;
  std::uint32_t flipped_bits_ = 0;
  std::uint32_t last_number_ = 0;
  bool has_wrapped_ = false;
};

inline HandleTable& handle_table(Kind kind) {
  struct Tables : ConstructedAtLoad {
    HandleTable by_kind[kKindCount];
  };
  return singleton<Tables>().by_kind[static_cast<std::size_t>(kind)];
}

}  // namespace strictmpi
