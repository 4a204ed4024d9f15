#include "monitor/debug_info/statics.h"

#include <algorithm>
#include <limits>

#include "monitor/debug_info/type_table.h"

namespace strictmpi::monitor {
namespace {

// Zero if it has none, or the linker has discarded it.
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

}  // namespace

Statics::Statics(const Module& module) {
  for (const Dwarf_Die unit : module.units()) collect(with_functions(unit), "", module.bias());
  std::ranges::stable_sort(list_, {}, [](const Static& each) { return each.offsets.begin; });
  for (Static& next : std::exchange(list_, {})) {
    Static* last = list_.empty() ? nullptr : &list_.back();
    if (last == nullptr || last->offsets.end <= next.offsets.begin) {
      list_.push_back(std::move(next));
    } else if (last->offsets.begin != next.offsets.begin || last->offsets.end != next.offsets.end) {
      *last = {{last->offsets.begin, std::max(last->offsets.end, next.offsets.end)}};
    }
  }
}

void Statics::collect(Dwarf_Die scope, const std::string& function, Dwarf_Addr bias) {
  for (const Dwarf_Die child : children_of(scope)) {
    const int tag = tag_of(child);
    // Not common blocks, in which a buffer may run on into the next variable.
    if (tag == DW_TAG_namespace || tag == DW_TAG_module || tag == DW_TAG_lexical_block) collect(child, function, bias);
    if (tag == DW_TAG_subprogram) collect(child, string_attribute(child, DW_AT_name), bias);
    const Dwarf_Addr address = tag == DW_TAG_variable ? fixed_address_of(child) : 0;
    const std::optional<Dwarf_Die> type = address != 0 ? plain_type_of(child) : std::nullopt;
    const std::string name = type ? string_attribute(child, DW_AT_name) : "";
    if (name.empty() || !is_in_known_language(child)) continue;
    const auto begin = static_cast<Count>(address + bias);
    const Static variable{{begin, begin + bytes_of(*type)}, child, function};
    if (has_attribute(*type, DW_AT_allocated) && has_descriptor(*type)) allocatables_[name].push_back(variable);
    if (variable.offsets.length() > 0) list_.push_back(variable);
  }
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
