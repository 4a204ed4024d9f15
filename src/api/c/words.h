#pragma once

#include <cstdint>
#include <type_traits>

namespace strictmpi::api {

template <class T>
std::intptr_t to_word(T argument) {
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
