// Lets a check keep state for each RMA window without adding a member to Window. The state does not move, and lives
// until the check calls forget().
#pragma once

#include "runtime/base/hash_tables.h"
#include "runtime/base/no_destructor.h"
#include "runtime/windows/window.h"

namespace strictmpi::checks {

// One T for each window, constructed on first use. A T that is not an aggregate is constructed from the window.
template <class T>
class PerWindow {
 public:
  using All = HashMap<Context, T>;

  static All& all() { return singleton<All>(); }

  static T& of(const Window& window) {
    if (latest == nullptr || latest->first != window.id()) latest = &find_or_make(window);
    return latest->second;
  }

  static void forget(const Window& window) {
    latest = nullptr;
    all().erase(window.id());
  }

 private:
  using Entry = typename All::value_type;

  [[gnu::noinline]] static Entry& find_or_make(const Window& window) {
    if constexpr (std::is_aggregate_v<T>) {
      return *all().try_emplace(window.id()).first;
    } else {
      return *all().try_emplace(window.id(), window).first;
    }
  }

  // The result of the last lookup is cached, since one RMA access looks its window up several times.
  static inline Entry* latest = nullptr;
};

}  // namespace strictmpi::checks
