#pragma once

#include <dlfcn.h>

#include <stdexcept>
#include <string>

namespace strictmpi {

// A library that only some jobs need. It stays loaded. Both functions throw std::runtime_error.
class SharedLibrary {
 public:
  // `need` says why it is loaded, for the error.
  SharedLibrary(const char* name, const std::string& need) : handle_(dlopen(name, RTLD_NOW)) {
    if (handle_ == nullptr) throw std::runtime_error(need + ": " + dlerror());
  }

  template <class Function>
  Function* function(const char* name) const {
    void* found = dlsym(handle_, name);
    if (found == nullptr) throw std::runtime_error(dlerror());
    return reinterpret_cast<Function*>(found);
  }

 private:
  void* handle_;
};

#define STRICTMPI_FUNCTION_OF(library, name) (library).function<decltype(name)>(#name)

}  // namespace strictmpi
