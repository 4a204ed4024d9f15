#include "monitor/debug_info/calling_function.h"

#include "monitor/debug_info/declarations.h"

namespace strictmpi::monitor {

std::optional<protocol::TraceArgument> CallingFunction::question_about(Dwarf_Die variable) const {
  const std::vector<Dwarf_Die> parameters = parameters_of(die);
  const auto found = std::ranges::find(parameters, origin_of(variable).addr, &Dwarf_Die::addr);
  if (found == parameters.end()) return std::nullopt;
  return protocol::TraceArgument{{},
                                 template_name_of(die),
                                 static_cast<int>(parameters.size()),
                                 static_cast<int>(found - parameters.begin()),
                                 string_attribute(variable, DW_AT_name)};
}

protocol::Variable CallingFunction::describe(Dwarf_Die variable) const {
  return describe_variable(module, variable, is_among(variable, variables) ? frame.function : "");
}

protocol::Variable CallingFunction::describe(Dwarf_Die variable, const std::string& text, Dwarf_Die type) const {
  protocol::Variable object = describe(variable);
  object.name = text;
  object.type = types.add_plain(type);
  return object;
}

std::optional<protocol::Variable> CallingFunction::describe_local(Dwarf_Die variable) const {
  // A Fortran procedure can use the variables of its host, which has a frame of its own unless the call is inlined.
  if (!is_among(variable, variables) && !is_among(variable, variables_of(site.functions.front()))) return std::nullopt;
  const std::optional<protocol::Slot> slot = slots.slot_holding(variable);
  const std::optional<Dwarf_Die> type = plain_type_of(variable);
  if (!slot || !type || bytes_of(*type) == 0) return std::nullopt;
  protocol::Variable local = describe(variable, string_attribute(variable, DW_AT_name), *type);
  local.slot = *slot;
  local.is_named = true;
  return local;
}

}  // namespace strictmpi::monitor
