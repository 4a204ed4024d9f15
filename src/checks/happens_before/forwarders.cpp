#include "checks/happens_before/forwarders.h"

#include <dlfcn.h>

#include <algorithm>

#include "runtime/base/leak_sanitizer.h"
#include "runtime/base/own_threads.h"
#include "runtime/calls/call.h"
#include "runtime/calls/modules.h"

namespace strictmpi::checks {
namespace {

// Calls from these modules do not synchronize the program: the C library and the runtimes make them for their own
// purposes.
constexpr std::string_view kSystemModules[] = {
    "/libc.so",    "/ld-linux",      "linux-vdso", "/libgomp", "/libomp",   "/libiomp",        "san.so",   "/vgpreload",
    "/libmpi_abi", "/libstrictmpi_", "/libfabric", "/libpmix", "/libgcc_s", "/libmpifort_abi", "/libabsl_"};

}  // namespace

bool is_system_module(std::string_view module) {
  return std::ranges::any_of(kSystemModules, [&](std::string_view part) { return module.find(part) != module.npos; });
}

bool is_programs_call() {
  [[gnu::tls_model("initial-exec")]] static constinit thread_local std::optional<bool> is_ours;
  if (is_in_library() || Unlocked::depth > 0) return false;
  if (!is_ours) is_ours = is_on_own_thread();
  return !*is_ours;
}

[[gnu::noinline]] void Forwarders::add(const char* name, const char* original_name, Forwarder forwarder) {
  const ScopedLeakCheckDisabler of_the_loaders_error;
  const Address found = address_of(dlsym(RTLD_DEFAULT, original_name));
  // Clear the error for a missing symbol, so that the program's own dlerror() does not return it.
  if (found == 0) dlerror();
  // An address in the executable can be a PLT stub, which would lead back to the forwarder.
  if (found != 0 && is_in_program(found)) return;
  *forwarder.original = found;
  forwarders_.emplace(name, forwarder);
}

Address Forwarders::forwarder_for(std::string_view name, Address bound) {
  if (name == "dlopen") has_seen_dlopen_ = true;
  const auto found = forwarders_.find(name);
  if (found == forwarders_.end()) return 0;
  const auto [address, original] = found->second;
  // dlsym does not find a function that the C library keeps only for old programs, such as __xstat.
  if (*original == 0) *original = bound;
  return *original != 0 ? address : 0;
}

bool Forwarders::cover_new_modules(std::string_view exempting) {
  const std::uint64_t loaded = modules_loaded();
  if (loaded == loaded_when_covered_) return false;
  // A thread that holds the loader's lock must not wait for this mutex.
  const std::unique_lock lock(mutex_, std::try_to_lock);
  if (!lock) return true;
  for (const auto& [module, address] : loaded_modules()) {
    if (is_system_module(module)) continue;
    const auto [covered, is_new] = covered_.try_emplace(module);
    if (!is_new && (covered->second.slot == 0 || is_still_replaced(covered->second))) continue;
    if (!exempting.empty() && has_import(module, [&](std::string_view name) { return name == exempting; })) continue;
    covered->second =
        replace_imports(module, [this](std::string_view name, Address bound) { return forwarder_for(name, bound); });
  }
  loaded_when_covered_ = loaded;
  return true;
}

}  // namespace strictmpi::checks
