// "Did you mean" suggestions for mistyped names.
#pragma once

#include <string>
#include <vector>

namespace strictmpi {

// Returns a message such as "unknown flag '--tarce'; did you mean '--trace'?". `known` must not be empty.
std::string unknown_name(const char* kind, std::string_view name, const std::vector<std::string>& known);

}  // namespace strictmpi
