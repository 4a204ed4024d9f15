#include "monitor/debug_info/statics.h"

#include <algorithm>
#include <cstring>
#include <limits>

#include "monitor/debug_info/type_table.h"

namespace strictmpi::monitor {
namespace {

// Returns zero if the variable has no fixed address, or the linker has discarded it.
Dwarf_Addr fixed_address_of(Dwarf_Die variable) {
  Dwarf_Attribute location;
  Dwarf_Op* operation = nullptr;
  std::size_t length = 0;
  if (dwarf_getlocation(dwarf_attr(&variable, DW_AT_location, &location), &operation, &length) != 0 || length != 1)
    return 0;
  if (operation->atom == DW_OP_addr) return operation->number;

  const bool is_indexed = operation->atom == DW_OP_addrx || operation->atom == DW_OP_GNU_addr_index;
  Dwarf_Attribute entry;
  Dwarf_Addr address = 0;
  if (is_indexed && dwarf_getlocation_attr(&location, operation, &entry) == 0) dwarf_formaddr(&entry, &address);
  return address;
}

// A unit without a table of addresses spells a fixed address as an expression of 9 bytes that begins with DW_OP_addr.
// To search a DIE's bytes for that is far quicker than to visit its descendants. `next` is the DIE's sibling.
bool may_hold_fixed_address(Dwarf_Die die, Dwarf_Die next) {
  constexpr char kStart[] = {1 + sizeof(Dwarf_Addr), DW_OP_addr};
  return memmem(die.addr, static_cast<char*>(next.addr) - static_cast<char*>(die.addr), kStart, sizeof kStart) !=
         nullptr;
}

// Several units can describe one variable. But a linker can also give equal constants one address.
bool is_same_variable(const Statics::Static& one, const Statics::Static& other) {
  const bool is_same_place = one.offsets.begin == other.offsets.begin && one.offsets.end == other.offsets.end;
  return is_same_place && one.die && other.die && declaration_of(*one.die) == declaration_of(*other.die);
}

}  // namespace

Statics::Statics(const Module& module) {
  for (const Dwarf_Die unit : module.units()) {
    const bool has_table = has_attribute(unit, DW_AT_addr_base) || has_attribute(unit, DW_AT_GNU_addr_base);
    std::vector<Dwarf_Die> children = children_of(with_functions(unit));
    for (std::size_t index = 0; index < children.size(); ++index) {
      if (has_table || index + 1 == children.size() || may_hold_fixed_address(children[index], children[index + 1]))
        collect(children[index], std::nullopt, module.bias());
    }
  }
  std::ranges::stable_sort(list_, {}, [](const Static& each) { return each.offsets.begin; });
  for (Static& next : std::exchange(list_, {})) {
    Static* last = list_.empty() ? nullptr : &list_.back();
    if (last == nullptr || last->offsets.end <= next.offsets.begin) {
      list_.push_back(std::move(next));
    } else if (!is_same_variable(*last, next)) {
      *last = {{last->offsets.begin, std::max(last->offsets.end, next.offsets.end)}};
    }
  }
}

void Statics::collect(Dwarf_Die die, std::optional<Dwarf_Die> function, Dwarf_Addr bias) {
  const int tag = tag_of(die);
  // The standard library's namespace has no buffers, and is most of a C++ unit. Common blocks are skipped too, since a
  // buffer in one may run on into the next variable.
  const bool is_own_namespace = tag == DW_TAG_namespace && string_attribute(die, DW_AT_name) != "std";
  if (is_own_namespace || tag == DW_TAG_module || tag == DW_TAG_lexical_block || tag == DW_TAG_subprogram) {
    for (const Dwarf_Die child : children_of(die)) collect(child, tag == DW_TAG_subprogram ? die : function, bias);
  }
  const Dwarf_Addr address = tag == DW_TAG_variable ? fixed_address_of(die) : 0;
  const std::optional<Dwarf_Die> type = address != 0 ? plain_type_of(die) : std::nullopt;
  const std::string name = type ? string_attribute(die, DW_AT_name) : "";
  if (name.empty() || !is_in_known_language(die)) return;
  const auto begin = static_cast<Count>(address + bias);
  const Static variable{{begin, begin + bytes_of(*type)}, die, function ? string_attribute(*function, DW_AT_name) : ""};
  if (has_attribute(*type, DW_AT_allocated) && has_descriptor(*type)) allocatables_[name].push_back(variable);
  if (variable.offsets.length() > 0) list_.push_back(variable);
}

std::span<const Statics::Static> Statics::allocatables_named(const std::string& name) const {
  const auto found = allocatables_.find(name);
  return found != allocatables_.end() ? found->second : std::span<const Static>();
}

Statics::Static Statics::at(Address offset) const {
  const auto next = std::ranges::upper_bound(list_, offset, {}, [](const Static& each) { return each.offsets.end; });
  if (next != list_.end() && next->offsets.begin <= offset) return *next;
  return {{next == list_.begin() ? 0 : std::prev(next)->offsets.end,
           next == list_.end() ? std::numeric_limits<Count>::max() : next->offsets.begin}};
}

}  // namespace strictmpi::monitor
