// Translates the DWARF locations of a frame's variables into slots, as they are at one call.
#pragma once

#include <span>

#include "monitor/debug_info/module.h"

namespace strictmpi::monitor {

using Expression = std::span<const Dwarf_Op>;

class FrameSlots {
 public:
  FrameSlots(const Module& module, Address offset, const Module::CallSite& site);

  // Returns an empty expression if the attribute has none at the call.
  Expression expression_of(Dwarf_Die die, unsigned name) const;
  // The slot's base is kNone unless the operation gives an address in the frame.
  protocol::Slot slot_of(const Dwarf_Op& operation) const;
  // Returns the slot if the expression just loads the word in a slot.
  protocol::Slot slot_read_by(Expression expression) const;
  // Returns the slot if the whole variable lies in the frame.
  std::optional<protocol::Slot> slot_holding(Dwarf_Die variable) const;
  // Returns how to get the word at `offset` in the variable, which may be static, in a register or in pieces.
  std::optional<protocol::Computation> word_in(Dwarf_Die variable, Count offset) const;

 private:
  protocol::Slot in_register(unsigned number, Count offset) const;
  std::optional<protocol::Computation> word_in_piece(Expression piece, Count offset) const;

  const Dwarf_Addr address_;
  const bool has_steady_stack_pointer_;
  protocol::Slot base_;
};

}  // namespace strictmpi::monitor
