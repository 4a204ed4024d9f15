#pragma once

#include <absl/container/node_hash_map.h>

#include "runtime/base/immortal.h"
#include "runtime/windows/window.h"

namespace strictmpi::checks {

// What a check keeps for each window. It is made on first use, from the window if it takes one.
template <class T>
class PerWindow {
 public:
  using All = absl::node_hash_map<Context, T>;

  static All& all() { return immortal<All>(); }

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

  // One access asks several times.
  static inline Entry* latest = nullptr;
};

}  // namespace strictmpi::checks
