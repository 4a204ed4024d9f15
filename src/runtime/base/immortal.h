#pragma once

#include <atomic>
#include <concepts>
#include <cstddef>
#include <new>

#include "runtime/base/tuning.h"

namespace strictmpi {

// A base for an immortal whose constructor needs no other. It is made as the library is loaded, so no use has to ask
// whether it is there yet.
struct MadeAtLoad {};

// clang 14 gives a priority only to an object whose type is no template's parameter.
struct LoadAction {
  explicit LoadAction(void (*act)()) { act(); }
};

template <class T>
struct RoomFor {
  static void fill() { new (bytes) T(); }

  alignas(T) static inline std::byte bytes[sizeof(T)];
};

template <class T>
[[gnu::init_priority(101)]] inline LoadAction filling_room_for(RoomFor<T>::fill);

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
  // To name it is what makes it exist.
  static_cast<void>(&filling_room_for<T>);
  return *std::launder(reinterpret_cast<T*>(RoomFor<T>::bytes));
}

}  // namespace strictmpi
