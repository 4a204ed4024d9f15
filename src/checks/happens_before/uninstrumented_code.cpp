#include "checks/happens_before/uninstrumented_code.h"

#include <algorithm>
#include <set>

#include "checks/happens_before/forwarders.h"
#include "checks/memory/imports.h"
#include "runtime/base/no_destructor.h"
#include "runtime/state/monitor_link.h"

namespace strictmpi::checks {
namespace {

constexpr std::string_view kRuntimes[] = {"/libm.so",     "/libmvec.so",  "/libstdc++.so", "/libgfortran.so",
                                          "/libquadmath", "/libpthread.", "/libdl.so",     "/librt.so"};

struct Modules {
  // Those that are not the program's, or are known to be instrumented.
  std::set<std::string> cleared;
  std::uint64_t loaded_when_asked = 0;
  bool has_uninstrumented_code = false;
};

bool is_runtime(std::string_view module) {
  return std::ranges::any_of(kRuntimes, [&](std::string_view part) { return module.find(part) != module.npos; });
}

}  // namespace

void note_own_libraries() {
  bool is_own = false;
  for (const LoadedName& module : loaded_modules()) {
    is_own |=
        module.name.find("/libfabric.") != std::string::npos || module.name.find("/libpmix.") != std::string::npos;
    if (is_own) singleton<Modules>().cleared.insert(module.name);
  }
}

bool has_uninstrumented_code() {
  auto& modules = singleton<Modules>();
  const std::uint64_t loaded = modules_loaded();
  if (modules.has_uninstrumented_code || std::exchange(modules.loaded_when_asked, loaded) == loaded)
    return modules.has_uninstrumented_code;
  for (const auto& [name, address] : loaded_modules()) {
    if (is_system_module(name) || is_runtime(name) || !modules.cleared.insert(name).second) continue;
    if (!ask_whether_instrumented(locate(address))) return modules.has_uninstrumented_code = true;
  }
  return false;
}

}  // namespace strictmpi::checks
