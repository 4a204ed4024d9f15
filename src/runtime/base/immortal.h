#pragma once

#include <atomic>

#include "runtime/base/tuning.h"

namespace strictmpi {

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

}  // namespace strictmpi
