// Answers a rank's protocol::FindVariables request: the local variables of a frame (locals.h), or the static variable
// at an address (statics.h), with their types (type_table.h). Each answer is computed once and cached for all ranks.
#pragma once

#include "monitor/debug_info/locals.h"
#include "monitor/debug_info/statics.h"

namespace strictmpi::monitor {

class VariableFinder {
 public:
  const protocol::Variables& find(Module& module, const protocol::FindVariables& question, SourceFiles& sources);

 private:
  protocol::Variables find_locals(Module& module, Address offset, SourceFiles& sources);
  const Statics& statics_of(const Module& module);
  protocol::Variables find_static(const Module& module, Address offset);

  std::map<std::pair<CodeAddress, protocol::FindVariables::Sort>, protocol::Variables> answers_;
  std::map<const Module*, Statics> statics_;
};

}  // namespace strictmpi::monitor
