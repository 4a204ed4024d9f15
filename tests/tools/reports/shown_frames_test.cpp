#include "reports/shown_frames.h"

#include <gtest/gtest.h>

namespace strictmpi::reports {
namespace {

TEST(ShownFrames, LongNamesLoseWhatTheirBracketsHold) {
  const std::string vector = "std::vector<double, std::allocator<double> >";
  EXPECT_EQ(shortened_function("solve(int, double)"), "solve(int, double)");
  EXPECT_EQ(shortened_function("void (anonymous namespace)::Mesh<" + vector + " >::send(" + vector + " const&) const"),
            "void Mesh<...>::send(...) const");
  EXPECT_EQ(shortened_function("operator<<(std::ostream&, " + vector + " const&)"), "operator<<(...)");
  EXPECT_EQ(shortened_function("run(" + vector + ")::{lambda()#1}::operator()() const"),
            "run(...)::{lambda()#1}::operator()() const");
}

TEST(ShownFrames, RunsOfUnknownFramesAreFolded) {
  const SourceFrame unknown{"", "", 0, "/bin/python", 16};
  const SourceStack shown = shown_frames({unknown, {"f", "f.c", 3, "/bin/f", 0}, unknown, unknown, unknown});
  ASSERT_EQ(shown.size(), 3);
  EXPECT_EQ(shown[0].function, "??");
  EXPECT_EQ(shown[1].function, "f");
  EXPECT_EQ(shown[2].function, "?? (3 frames)");
}

}  // namespace
}  // namespace strictmpi::reports
