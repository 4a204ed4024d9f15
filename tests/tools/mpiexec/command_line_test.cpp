// Tests the parsing of mpiexec's command line.

#include "mpiexec/command_line.h"

#include <gtest/gtest.h>

namespace strictmpi::mpiexec {
namespace {

using Words = std::vector<std::string>;

TEST(CommandLine, LeavesAProgramsFlagsToTheProgram) {
  const CommandLine line = parse_command_line({"-np", "3", "./solve", "-n", "7", "--help"});
  EXPECT_EQ(line.action, CommandLine::Action::kRun);
  EXPECT_EQ(line.size(), 3);
  EXPECT_EQ(line.command(), (Words{"./solve", "-n", "7", "--help"}));
}

TEST(CommandLine, SplitsProgramsAtColons) {
  const CommandLine line = parse_command_line({"a", "1", ":", "-n", "2", "b"});
  ASSERT_EQ(line.programs.size(), 2U);
  EXPECT_EQ(line.programs[0].words, (Words{"a", "1"}));
  EXPECT_EQ(line.programs[1].ranks, 2);
  EXPECT_EQ(line.size(), 3);
}

TEST(CommandLine, TakesValuesInEitherFormAndAnyCase) {
  const CommandLine line =
      parse_command_line({"--fail-on=Warning", "-report", "a.json", "--report=b.JSON", "--trace", "x"});
  EXPECT_EQ(line.options.fail_on, FailOn::kWarning);
  EXPECT_EQ(line.options.reports, (Words{"a.json", "b.JSON"}));
  EXPECT_EQ(line.environment.at("STRICTMPI_TRACE"), "yes");
}

TEST(CommandLine, RefusesWhatMakesNoSense) {
  for (const Words& words : std::vector<Words>{{},
                                               {"-n"},
                                               {"-n", "2"},
                                               {"-n", "0", "x"},
                                               {"-n", "two", "x"},
                                               {"-n", "4000", "x", ":", "-n", "4000", "y"},
                                               {"x", ":"},
                                               {"--trace=maybe", "x"},
                                               {"--report", "out.txt", "x"}}) {
    EXPECT_THROW(parse_command_line(words), UsageError) << testing::PrintToString(words);
  }
}

}  // namespace
}  // namespace strictmpi::mpiexec
