// Converts arguments and handles to and from a pointer-sized integer, so that the same code serves ABIs whose handles
// are pointers and ABIs whose handles are ints.
#pragma once

#include <cstdint>
#include <type_traits>

namespace strictmpi::api {

template <class T>
[[gnu::always_inline]] inline std::intptr_t to_word(T argument) {
  if constexpr (std::is_pointer_v<T>) {
    return reinterpret_cast<std::intptr_t>(argument);
  } else {
    return argument;
  }
}

template <class T>
T from_word(std::intptr_t word) {
  if constexpr (std::is_pointer_v<T>) {
    return reinterpret_cast<T>(word);
  } else {
    return static_cast<T>(word);
  }
}

}  // namespace strictmpi::api
