#pragma once

#include <atomic>
#include <concepts>

#include "runtime/base/tuning.h"

namespace strictmpi {

// A base for an immortal whose constructor needs no other. It is made as the library is loaded, so no use has to ask
// whether it is there yet.
struct MadeAtLoad {};

template <class T>
union Undying {
  Undying() : instance() {}
  ~Undying() {}  // NOLINT(modernize-use-equals-default): that would be deleted

  T instance;
};

template <class T>
[[gnu::init_priority(101)]] inline Undying<T> made_at_load;

template <class T>
STRICTMPI_RARE T* make_immortal() {
  static T* const instance = new T();
  return instance;
}

// The process's one T. It is never destroyed, because programs call MPI from exit handlers and static destructors.
template <class T>
[[gnu::always_inline]] inline T& immortal() {
  static constinit std::atomic<T*> known = nullptr;
  T* instance = known.load(std::memory_order_acquire);
  if (instance == nullptr) known.store(instance = make_immortal<T>(), std::memory_order_release);
  return *instance;
}

template <std::derived_from<MadeAtLoad> T>
[[gnu::always_inline]] inline T& immortal() {
  return made_at_load<T>.instance;
}

}  // namespace strictmpi
