// Looks up a name as a Fortran procedure sees it: among its own variables and those that it USEs, and then likewise in
// its host and its module.
#pragma once

#include "monitor/debug_info/names.h"

namespace strictmpi::monitor {

class FortranNames {
 public:
  // Returns all the variables that the name can mean.
  std::vector<Dwarf_Die> find(const Module& module, Dwarf_Die procedure, const std::string& name);

 private:
  using Definitions = std::map<std::string, Dwarf_Die>;

  // `seen` has the modules that have been searched.
  static void search(Dwarf_Die scope, const std::string& name, const Definitions& modules, std::set<std::string>& seen,
                     std::vector<Dwarf_Die>& found);

  // A unit that USEs a module of another only declares it.
  std::map<const Module*, Definitions> modules_;
};

}  // namespace strictmpi::monitor
