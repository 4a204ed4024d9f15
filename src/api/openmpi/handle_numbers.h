// Converts between C's handles and Fortran's integers in Open MPI's ABI. A predefined handle is an address in C, and a
// small number in Fortran. Any other handle is the same 31 bits in both, with a mark above them in C.
#pragma once

#include <mpi.h>
#include <predefined_handles.h>

#include <algorithm>
#include <climits>

#include "api/c/words.h"

namespace strictmpi::api {

// No address has this bit, so an encoded handle never equals a predefined one.
inline constexpr std::intptr_t kEncodedHandleMark = std::intptr_t{1} << 62;

template <class Raw>
Raw handle_from_int(int number) {
  if constexpr (std::is_pointer_v<Raw>) {
    const std::span<const void* const> predefined = kHandlesByNumber<Raw>;
    if (number < 0) return from_word<Raw>(number);
    if (number < std::ssize(predefined)) return from_word<Raw>(to_word(predefined[number]));
    return from_word<Raw>(kEncodedHandleMark | number);
  } else {
    return number;
  }
}

// Returns -1 for a value that is no handle.
template <class Raw>
int handle_to_int(Raw handle) {
  if constexpr (std::is_pointer_v<Raw>) {
    if ((to_word(handle) & ~std::intptr_t{INT_MAX}) == kEncodedHandleMark) return from_word<int>(to_word(handle));
    const std::span<const void* const> predefined = kHandlesByNumber<Raw>;
    const auto found = std::ranges::find(predefined, static_cast<const void*>(handle));
    return found != predefined.end() ? static_cast<int>(found - predefined.begin()) : -1;
  } else {
    return handle;
  }
}

}  // namespace strictmpi::api
