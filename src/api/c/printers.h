// Formats arguments for reports and traces. A printer is given the raw argument, perhaps long after the call, so only
// the printers of results may follow pointers.
#pragma once

#include <string>

#include "api/c/constants.h"

namespace strictmpi::api {

std::string print_integer(Word word);
std::string print_pointer(Word word);
std::string print_buffer(Word word);
std::string print_rank(Word word);
std::string print_tag(Word word);
std::string print_integer_or_undefined(Word word);
std::string print_weights(Word word);
std::string print_status_pointer(Word word);
std::string describe_handle(Word word, Kind kind);

template <class T>
std::string print_handle(Word word) {
  return describe_handle(word, T::kKind);
}

template <auto& kChoices>
std::string print_choice(Word word) {
  for (const auto& each : kChoices) {
    if (each.value == word) return each.name;
  }
  return print_integer(word);
}

template <auto& kFlags>
std::string print_flags(Word word) {
  return describe_flags(static_cast<int>(word), kFlags);
}

template <class Pointer, auto kPrint>
std::string print_pointee(Word word) {
  return kPrint(to_word(*from_word<Pointer>(word)));
}

template <class Raw, class T>
std::string print_stored_handle(Word word) {
  return print_handle<T>(HandleCells(from_word<const Raw*>(word))[0]);
}

std::string print_string(Word word);
std::string print_status(Word word);

}  // namespace strictmpi::api
