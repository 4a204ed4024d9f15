#include "monitor/debug_info/frame_slots.h"

#include <algorithm>

namespace strictmpi::monitor {

using protocol::Slot;

FrameSlots::FrameSlots(const Module& module, Address offset, const Module::CallSite& site)
    : address_(site.address), has_steady_stack_pointer_(module.has_steady_stack_pointer(offset)) {
  const Expression base = expression_of(site.functions.front(), DW_AT_frame_base);
  if (base.size() != 1) return;
  base_ =
      base[0].atom == DW_OP_call_frame_cfa ? Slot{Slot::Base::kFrameTop} : in_register(base[0].atom - DW_OP_reg0, 0);
}

Expression FrameSlots::expression_of(Dwarf_Die die, unsigned name) const {
  Dwarf_Attribute attribute;
  Dwarf_Op* operations = nullptr;
  std::size_t length = 0;
  const bool is_found =
      dwarf_getlocation_addr(dwarf_attr(&die, name, &attribute), address_, &operations, &length, 1) == 1;
  return is_found ? Expression(operations, length) : Expression();
}

Slot FrameSlots::in_register(unsigned number, Count offset) const {
  if (number == kFramePointerRegister) return {Slot::Base::kFramePointer, offset};
  return number == kStackPointerRegister && has_steady_stack_pointer_ ? Slot{Slot::Base::kStackPointer, offset}
                                                                      : Slot();
}

Slot FrameSlots::slot_of(const Dwarf_Op& operation) const {
  const auto offset = static_cast<Count>(operation.number);
  return operation.atom == DW_OP_fbreg ? Slot{base_.base, offset} : in_register(operation.atom - DW_OP_breg0, offset);
}

Slot FrameSlots::slot_read_by(Expression expression) const {
  return expression.size() == 2 && expression[1].atom == DW_OP_deref ? slot_of(expression[0]) : Slot();
}

std::optional<Slot> FrameSlots::slot_holding(Dwarf_Die variable) const {
  const Expression location = expression_of(variable, DW_AT_location);
  const Slot slot = location.size() == 1 ? slot_of(location[0]) : Slot();
  return slot.base != Slot::Base::kNone ? std::optional(slot) : std::nullopt;
}

std::optional<protocol::Computation> FrameSlots::word_in_piece(Expression piece, Count offset) const {
  if (piece.empty()) return std::nullopt;
  const Dwarf_Op& first = piece[0];
  const bool is_register = first.atom >= DW_OP_reg0 && first.atom <= DW_OP_reg31;
  const bool is_value = is_register || piece.back().atom == DW_OP_stack_value;
  if (piece.size() != (is_value && !is_register ? 2 : 1) || (is_value && offset != 0)) return std::nullopt;

  Slot base = slot_of(first);
  const auto number = static_cast<Count>(first.number);
  if (is_register) {
    base = {Slot::Base::kRegister, 0, false, first.atom - DW_OP_reg0};
  } else if (first.atom >= DW_OP_breg0 && first.atom <= DW_OP_breg31 &&
             first.atom != DW_OP_breg0 + kStackPointerRegister) {
    base = {Slot::Base::kRegister, number, false, first.atom - DW_OP_breg0};
  } else if (first.atom == DW_OP_addr) {
    base = {Slot::Base::kReturnAddress, number - static_cast<Count>(address_) - 1};
  }
  if (base.base == Slot::Base::kNone) return std::nullopt;
  return protocol::Computation{base, is_value ? std::vector<Count>() : std::vector{offset}};
}

std::optional<protocol::Computation> FrameSlots::word_in(Dwarf_Die variable, Count offset) const {
  for (Expression rest = expression_of(variable, DW_AT_location); !rest.empty();) {
    const std::size_t length = std::ranges::find(rest, DW_OP_piece, &Dwarf_Op::atom) - rest.begin();
    if (length == rest.size() || std::cmp_less(offset, rest[length].number))
      return word_in_piece(rest.first(length), offset);
    offset -= static_cast<Count>(rest[length].number);
    rest = rest.subspan(length + 1);
  }
  return std::nullopt;
}

}  // namespace strictmpi::monitor
