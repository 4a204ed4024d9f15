// Reads Fortran statements from source in fixed or free form, across continuation lines, to find which variables a call
// names and how many arguments it has.
#pragma once

#include "monitor/source_files.h"

namespace strictmpi::monitor {

// Returns the first line of the frame's statement. gfortran attributes a call to the last line.
int first_line_of_statement(SourceFiles& sources, const SourceFrame& frame);

// Returns the text of the frame's statement, in lower case and on one line.
std::string fortran_text_at(SourceFiles& sources, const SourceFrame& frame);
// Whether the file names the variable in an EQUIVALENCE, COMMON or Cray POINTER statement.
bool shares_storage(SourceFiles& sources, const std::string& file, const std::string& name);

// Reads the whole statement that the frame's line belongs to.
protocol::FortranStatement fortran_statement_at(SourceFiles& sources, const SourceFrame& frame);

}  // namespace strictmpi::monitor
