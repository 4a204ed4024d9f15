// Reads Fortran's strings, which have a length instead of a terminator, and are padded with blanks.
#pragma once

#include <string>
#include <string_view>

namespace strictmpi::api::fortran {

inline std::string trimmed(const void* characters, std::size_t length) {
  const std::string_view text(static_cast<const char*>(characters), length);
  return std::string(text.substr(0, text.find_last_not_of(' ') + 1));
}

// In hints and commands, the standard requires leading blanks to be ignored too.
inline std::string stripped(const void* characters, std::size_t length) {
  std::string text = trimmed(characters, length);
  return text.erase(0, text.find_first_not_of(' '));
}

}  // namespace strictmpi::api::fortran
