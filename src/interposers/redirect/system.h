// The few C library functions that the auditor needs, built on raw system calls. An auditor that uses the C library
// gets a copy of its own, and Valgrind then watches the wrong copy. So this auditor links against none.
#pragma once

#include <climits>
#include <cstddef>
#include <initializer_list>
#include <string_view>

namespace strictmpi::redirect {

// A string of fixed capacity. Text that does not fit is truncated.
class Text {
 public:
  Text(std::initializer_list<std::string_view> parts = {}) { assign(parts); }

  void assign(std::initializer_list<std::string_view> parts);
  void append(std::string_view part);
  void append(std::size_t number);

  char* c_str() { return characters_; }
  operator std::string_view() const { return {characters_, size_}; }

 private:
  char characters_[PATH_MAX];
  std::size_t size_ = 0;
};

// Parses the digits that the text begins with.
std::size_t leading_number(std::string_view text);

// Returns the value that an environment variable had when the process started, or an empty string if it was not set.
std::string_view variable(std::string_view name);
// Returns the path with symbolic links resolved, or an empty text if there is no such file.
Text real_path(const char* path);

[[noreturn]] void exit_with(int status, std::string_view message);
// Executes the program again from its start, with the "NAME=value" `setting` in the place of any other value of that
// variable. Returns only on failure.
void restart_with(char* setting);

}  // namespace strictmpi::redirect
