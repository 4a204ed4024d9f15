#pragma once

#include "monitor/source_files.h"

namespace strictmpi::monitor {

// gfortran gives a call the last line of its statement.
int first_line_of_statement(SourceFiles& sources, const SourceFrame& frame);

// The whole statement that the frame's line belongs to.
notice::FortranStatement fortran_statement_at(SourceFiles& sources, const SourceFrame& frame);

}  // namespace strictmpi::monitor
