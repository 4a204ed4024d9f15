#pragma once

// An auditor gets a C library of its own if it uses one, and Valgrind then watches the wrong copy. So this one has
// none, and these stand in for the little that it needs.

#include <climits>
#include <cstddef>
#include <initializer_list>
#include <string_view>

namespace strictmpi::redirect {

// What does not fit is cut off.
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

// The digits that the text begins with.
std::size_t leading_number(std::string_view text);

// As the process was started. Empty if it is not set.
std::string_view variable(std::string_view name);
// With links followed. Empty if there is no such file.
Text real_path(const char* path);

[[noreturn]] void exit_with(int status, std::string_view message);
// Runs the program again from its start, with this "NAME=value" in the place of any other. Returns if it cannot.
void restart_with(char* setting);

}  // namespace strictmpi::redirect
