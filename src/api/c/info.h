#pragma once

#include "api/c/arguments.h"

namespace strictmpi::api {

// For the calls that are given the capacity, and return the one that is needed. Fortran's leaves out the terminator.

inline Count with_terminator(Count capacity) {
  return fortran_call() != nullptr && capacity > 0 ? capacity + 1 : capacity;
}

inline void write_with_capacity(std::string_view text, StringOut characters, Out<int> capacity) {
  characters.write(text);
  capacity = std::ssize(text) + (fortran_call() != nullptr ? 0 : 1);
}

// The three ways to read a value. Each returns whether the key is set.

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

// The arguments of main(), which may be left out.
inline std::vector<std::string> command_words(char** words, Count length, Name name) {
  std::vector<std::string> command;
  for (const char* word : checks::array(words, words == nullptr ? 0 : length, name)) {
    command.emplace_back(checks::pointer(word, name[std::ssize(command)]));
  }
  return command;
}

}  // namespace strictmpi::api
