// Loads a library that only some jobs need, such as libfabric or PMIx, at run time.
#pragma once

#include <dlfcn.h>

#include <stdexcept>
#include <string>

namespace strictmpi {

// The library is never unloaded. The constructor and function() throw std::runtime_error.
class SharedLibrary {
 public:
  // `need` says why the library is needed, for the error message.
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
