// Derives a source file's language from its name, and normalizes source lines, so that fingerprints and suppression
// rules survive reformatting.
#pragma once

#include <string>
#include <string_view>

namespace strictmpi::reports {

// Returns the file's extension in lower case, with its dot.
std::string extension_of(const std::string& path);
bool is_fortran_source(const std::string& path);

// Returns a line of the file at `path` without what editors and encodings change: a trailing comment, white space, and
// all that is not ASCII.
std::string normalized_line(std::string_view line, const std::string& path);

}  // namespace strictmpi::reports
