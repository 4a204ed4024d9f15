// Sanitizes text that comes from the program, so that a name or a source line cannot control a terminal.
#pragma once

#include <string>
#include <string_view>

namespace strictmpi {

// Returns the text as valid UTF-8, with its control characters escaped.
std::string printable(std::string_view text);

}  // namespace strictmpi
