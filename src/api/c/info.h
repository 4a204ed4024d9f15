// Helpers for the API table's MPI_Info functions, and for other calls that return a string together with its length.
#pragma once

#include "api/c/arguments.h"

namespace strictmpi::api {

// The next two functions serve calls that are given a string's capacity, and return the capacity that is needed. In
// Fortran, a capacity leaves out the terminator.

inline Count with_terminator(Count capacity) {
  return fortran_call() != nullptr && capacity > 0 ? capacity + 1 : capacity;
}

inline void write_with_capacity(std::string_view text, StringOut characters, Out<int> capacity) {
  characters.write(text);
  capacity = std::ssize(text) + (fortran_call() != nullptr ? 0 : 1);
}

// The next three functions implement MPI_Info_get, MPI_Info_get_valuelen and MPI_Info_get_string. Each returns whether
// the key is set.

inline bool get_value(const Info& info, std::string_view key, StringOut value) {
  const std::optional<std::string> found = info.hints.get(key);
  if (found) value.write(*found);
  return found.has_value();
}

inline bool get_value_length(const Info& info, std::string_view key, Out<int> length) {
  const std::optional<std::string> found = info.hints.get(key);
  if (found) length = std::ssize(*found);
  return found.has_value();
}

inline bool get_value_and_capacity(const Info& info, std::string_view key, StringOut value, Out<int> capacity) {
  const std::optional<std::string> found = info.hints.get(key);
  if (found) write_with_capacity(*found, value, capacity);
  return found.has_value();
}

// Reads the arguments of main(), for which the program may pass a null pointer.
inline std::vector<std::string> command_words(char** words, Count length, Name name) {
  std::vector<std::string> command;
  for (const char* word : checks::array(words, words == nullptr ? 0 : length, name)) {
    command.emplace_back(checks::pointer(word, name[std::ssize(command)]));
  }
  return command;
}

}  // namespace strictmpi::api
