// No-destructor singletons, which hold the library's global state. They are never destroyed, because programs call MPI
// from exit handlers and static destructors.
#pragma once

#include <atomic>
#include <concepts>
#include <cstddef>
#include <new>

#include "runtime/base/tuning.h"

namespace strictmpi {

// A base for a singleton whose constructor needs no other singleton. Such a singleton is constructed as the library is
// loaded, so an access does not have to check whether it exists yet.
struct ConstructedAtLoad {};

// Runs a function at load time. clang 14 accepts init_priority only on an object whose type is not a template
// parameter.
struct LoadAction {
  explicit LoadAction(void (*act)()) { act(); }
};

template <class T>
struct StorageFor {
  static void fill() { new (bytes) T(); }

  alignas(T) static inline std::byte bytes[sizeof(T)];
};

template <class T>
[[gnu::init_priority(101)]] inline LoadAction constructor_at_load(StorageFor<T>::fill);

template <class T>
STRICTMPI_RARE T* make_singleton() {
  static T* const instance = new T();
  return instance;
}

// Returns the process's only T, which is constructed on first use.
template <class T>
[[gnu::always_inline]] inline T& singleton() {
  static constinit std::atomic<T*> known = nullptr;
  T* instance = known.load(std::memory_order_acquire);
  if (instance == nullptr) known.store(instance = make_singleton<T>(), std::memory_order_release);
  return *instance;
}

template <std::derived_from<ConstructedAtLoad> T>
[[gnu::always_inline]] inline T& singleton() {
  // Taking the address instantiates the variable template, whose constructor runs at load time.
  static_cast<void>(&constructor_at_load<T>);
  return *std::launder(reinterpret_cast<T*>(StorageFor<T>::bytes));
}

}  // namespace strictmpi
