#pragma once

#include "monitor/debug_info/locals.h"
#include "monitor/debug_info/statics.h"

namespace strictmpi::monitor {

// Answers the ranks' questions about variables, each once.
class VariableFinder {
 public:
  const notice::Variables& find(Module& module, const notice::FindVariables& question, SourceFiles& sources);
  const SourceFrame& declaration(Count number) const { return declarations_.at(number); }

 private:
  notice::Variables find_locals(Module& module, Address offset, SourceFiles& sources);
  const Statics& statics_of(const Module& module);
  notice::Variables find_static(const Module& module, Address offset);
  notice::Variable describe(const Module& module, Dwarf_Die variable, const std::string& function);

  std::map<CodeAddress, notice::Variables> answers_;
  std::map<const Module*, Statics> statics_;
  std::map<const void*, Count> numbers_;
  std::vector<SourceFrame> declarations_;
};

}  // namespace strictmpi::monitor
