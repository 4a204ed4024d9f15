// Intercepts the program's calls of functions in the C library or the OpenMP runtime. A forwarder replaces such a
// function in the import table of each of the program's modules, calls the original, and records the call.
#pragma once

#include <atomic>
#include <map>
#include <mutex>
#include <string>

#include "checks/memory/imports.h"
#include "runtime/calls/unwinding.h"

namespace strictmpi::checks {

// The address of the original function that the forwarder `kForwarder` calls.
template <auto kForwarder>
std::atomic<Address> original_of = 0;

template <auto kForwarder, class Function = decltype(kForwarder)>
Function original() {
  return reinterpret_cast<Function>(original_of<kForwarder>.load());
}

// Whether the intercepted call is the program's own. Network and launcher libraries also call such functions, on behalf
// of the MPI library.
bool is_programs_call();

// Whether the module is the C library, a runtime or one of ours.
bool is_system_module(std::string_view module);

// A set of forwarders. Only its const member functions may be called with the library's lock held.
class Forwarders {
 public:
  template <auto kForwarder>
  void add(const char* name, const char* original_name) {
    add(name, original_name, {reinterpret_cast<Address>(kForwarder), &original_of<kForwarder>});
  }

  // Installs the forwarders in the program's modules that have been loaded since the last call, and returns whether
  // there may be any. A module that imports the name `exempting` is left alone.
  bool cover_new_modules(std::string_view exempting = {});
  bool has_new_modules() const { return modules_loaded() != loaded_when_covered_; }
  // Whether a covered module can load others.
  bool has_seen_dlopen() const { return has_seen_dlopen_; }

 private:
  struct Forwarder {
    Address address;
    std::atomic<Address>* original;
  };

  void add(const char* name, const char* original_name, Forwarder forwarder);
  Address forwarder_for(std::string_view name, Address bound);

  std::mutex mutex_;
  std::map<std::string_view, Forwarder> forwarders_;
  std::map<std::string, ReplacedImport> covered_;
  std::atomic<std::uint64_t> loaded_when_covered_ = 0;
  std::atomic<bool> has_seen_dlopen_ = false;
};

}  // namespace strictmpi::checks
