#pragma once

#include <string>
#include <string_view>

namespace strictmpi::reports {

// In lower case, with its dot.
std::string extension_of(const std::string& path);
bool is_fortran_source(const std::string& path);

// A line of this file without what editors and encodings change: a comment at its end, white space, and all that is
// not ASCII.
std::string essence_of(std::string_view line, const std::string& path);

}  // namespace strictmpi::reports
