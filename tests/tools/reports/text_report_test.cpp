// Tests the layout of a finding as text.

#include "reports/text_report.h"

#include <gtest/gtest.h>

namespace strictmpi::reports {
namespace {

TEST(TextReport, ShowsTheStackAndTheFirstSourceLine) {
  const SourceStack stack = {{"exchange", "/src/halo.c", 1, "/bin/halo", 0, false, "  MPI_Barrier(comm);"},
                             {"", "", 0, "/bin/halo", 0x1f}};
  const Wording wording{"handle.null", "error", "MPI_ERR_COMM", "it is null", "test it"};
  const Finding finding{wording, {{"called", {1}, "MPI_Barrier()", stack}}, {1, 2}, 5};

  EXPECT_EQ(TextReport(false, "/src").finding(finding),
            "error[handle.null]: it is null\n"
            "  called by rank 1: MPI_Barrier()\n"
            "    at exchange  halo.c:1\n"
            "        1 |   MPI_Barrier(comm);\n"
            "    by ??        (/bin/halo+0x1f)\n"
            "  seen 5 times, on ranks 1-2\n"
            "  help: test it (strictmpi explain handle.null)\n\n");
}

}  // namespace
}  // namespace strictmpi::reports
