// Redirects a module's imported functions by patching its global offset table. Patching works however the MPI library
// was loaded, and exports no symbol. Most functions wait for dlopen, so the library's lock must not be held.
#pragma once

#include <absl/functional/function_ref.h>

#include <string>
#include <string_view>
#include <vector>

#include "runtime/base/types.h"

namespace strictmpi::checks {

struct LoadedName {
  // The name is as the loader has it, which for the executable is empty.
  std::string name;
  // Any address in the module.
  Address address;
};

// Lists the modules in the order of their loading. This function may be called with the library's lock held.
std::vector<LoadedName> loaded_modules();

struct ReplacedImport {
  Address slot = 0;
  Address replacement = 0;
};

// Receives an import's name, and its address if the loader has bound it yet. Returns the function to call instead, or
// zero to leave the import alone.
using ImportReplacer = absl::FunctionRef<Address(std::string_view name, Address bound)>;
// Returns one of the imports that it has replaced, if there is any.
ReplacedImport replace_imports(const std::string& module, ImportReplacer replace);
// Returns false if the module has been unloaded since. Unlike the other functions, this one leaves dlerror() as it is.
bool is_still_replaced(ReplacedImport import);

bool has_import(const std::string& module, absl::FunctionRef<bool(std::string_view name)> is_wanted);

}  // namespace strictmpi::checks
