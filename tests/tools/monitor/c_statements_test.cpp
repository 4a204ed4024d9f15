// Tests which variables are found, from the source text alone, to be passed to a call in C or C++.

#include "monitor/c_statements.h"

#include <absl/strings/str_split.h>
#include <gtest/gtest.h>

namespace strictmpi::monitor {
namespace {

bool passes_on(const std::string& code, std::string_view name) {
  const std::vector<std::string> lines = absl::StrSplit(code, '\n');
  const std::vector<CToken> tokens = tokenize_c(lines);
  const std::vector<Operand> operands = operands_of_calls(c_statement_at(tokens, 1));
  return std::ranges::count(operands, name, &Operand::name) > 0;
}

TEST(CStatements, FindTheVariablesThatACallPassesOn) {
  EXPECT_TRUE(passes_on("MPI_Send(cells, 1, type);", "cells"));
  EXPECT_TRUE(passes_on("MPI_Send(&cells[row][0], 1, type);", "cells"));
  EXPECT_TRUE(passes_on("MPI_Send(cells + 4, 1, type);", "cells"));
  EXPECT_TRUE(passes_on("MPI_Send(cells.data(), 1, type);", "cells"));
  EXPECT_TRUE(passes_on("MPI_Sendrecv(first, 1, type,\r\n  cells, 1, type);", "cells"));
}

TEST(CStatements, LeaveOutCommentsTextsAndLaterStatements) {
  EXPECT_FALSE(passes_on("MPI_Send(/* cells */ other, 1, type); // cells", "cells"));
  EXPECT_FALSE(passes_on("MPI_Send(\"(cells\\\", cells\", 1, type);", "cells"));
  EXPECT_FALSE(passes_on("MPI_Send(other, 1, type);\nMPI_Send(cells, 1, type);", "cells"));
  EXPECT_FALSE(passes_on("MPI_Send(grid.cells, 1, type);", "cells"));
}

}  // namespace
}  // namespace strictmpi::monitor
