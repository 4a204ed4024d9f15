// Describes where and how a variable or a member is declared, so that a finding can show it.
#pragma once

#include "monitor/debug_info/module.h"

namespace strictmpi::monitor {

std::string declaring_file(Dwarf_Die variable);
// The result has no type and no slot yet. `function` is empty for a variable outside all functions.
protocol::Variable describe_variable(const Module& module, Dwarf_Die variable, const std::string& function);

}  // namespace strictmpi::monitor
