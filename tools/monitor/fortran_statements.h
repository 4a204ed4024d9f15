#pragma once

#include "monitor/source_files.h"

namespace strictmpi::monitor {

bool is_fortran_source(const std::string& path);

// gfortran gives a call the last line of its statement.
int first_line_of_statement(SourceFiles& sources, const SourceFrame& frame);

// The names in the whole statement that the frame's line belongs to, in lower case, and without those of components.
std::vector<std::string> names_in_statement(SourceFiles& sources, const SourceFrame& frame);

}  // namespace strictmpi::monitor
