// Tests that printable() escapes control characters and nothing else.

#include "runtime/base/printable.h"

#include <gtest/gtest.h>

namespace strictmpi {
namespace {

TEST(Printable, SpellsOutControlCharacters) {
  EXPECT_EQ(printable("a\033[2Jb\r\n\x7f"), "a\\x1b[2Jb\\x0d\\x0a\\x7f");
  EXPECT_EQ(printable("\xc2\x9b"), "\\u009b");
}

TEST(Printable, ReplacesEachByteThatIsNotUtf8) {
  EXPECT_EQ(printable("a\xff-\xc0\x80-\xed\xa0\x80-\xe2\x82"), "a\ufffd-\ufffd\ufffd-\ufffd\ufffd\ufffd-\ufffd\ufffd");
}

TEST(Printable, KeepsOrdinaryText) {
  EXPECT_EQ(printable("\t\"größe\" \\n £"), "\t\"größe\" \\n £");
}

}  // namespace
}  // namespace strictmpi
