// The blocks, inlined functions and Fortran statements that a buffer in a frame lasts for. Their ends leave no trace on
// the stack, so a scope is known to have ended only once its frame makes a call from elsewhere.
#pragma once

#include <set>

#include "monitor/debug_info/dies.h"
#include "runtime/protocol/monitor_protocol.h"

namespace strictmpi::monitor {

struct Scope {
  // `address` and `position` are those of the frame's call. `callees` are the names of the functions that it leads to.
  bool has_ended(Dwarf_Addr address, const SourceStack& position, const std::vector<std::string>& callees) const;

  // A Fortran statement has no DIE.
  std::optional<Dwarf_Die> die;
  std::string function;
  int first_line;
  int last_line;
  // The words of the scope's source, if the code is optimized. A call in the scope can be merged with one outside it.
  std::optional<std::set<std::string>> words;
};

// The scopes are numbered from 1.
using Scopes = std::vector<Scope>;

}  // namespace strictmpi::monitor
