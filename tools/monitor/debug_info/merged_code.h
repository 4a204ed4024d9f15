// Compilers and linkers let equal code of different source share one copy. Debug information then describes only one of
// the places, whose variables and types need not be those of the call that is being made.
#pragma once

#include <set>

#include "monitor/debug_info/module.h"
#include "monitor/source_files.h"

namespace strictmpi::monitor {

// Whether the calling function may stand for several.
bool may_be_folded(Module& module, Address offset, const Module::CallSite& site);
// Whether the function may stand for another, which differs only in the types of the pointers that it passes on.
bool may_be_folded_with_other_pointers(Dwarf_Die function);

using SourceLine = std::pair<std::string, int>;

// gcc lets a statement jump to the call instruction of another that calls the same function.
class MergedCalls {
 public:
  // The functions that each statement has a call instruction for.
  using Callees = std::map<SourceLine, std::set<std::string>>;

  // `function` is the one that the call instruction calls.
  bool may_be_merged(Module& module, Address offset, const Module::CallSite& site, const std::string& function,
                     SourceFiles& sources);

 private:
  // The key is a function's DIE.
  std::map<const void*, Callees> by_function_;
};

}  // namespace strictmpi::monitor
