#include "runtime/base/invariant.h"

#include <gtest/gtest.h>

namespace strictmpi {
namespace {

TEST(InvariantDeathTest, SaysThatTheBugIsOurs) {
  const int holders = 1;
  STRICTMPI_CHECK(holders > 0);
  EXPECT_EXIT(
      STRICTMPI_CHECK(holders > 1), testing::ExitedWithCode(kInternalErrorStatus),
      "'holders > 1' does not hold at invariant_test.cpp:.*bug in StrictMPI .*, not a finding about your program");
}

}  // namespace
}  // namespace strictmpi
