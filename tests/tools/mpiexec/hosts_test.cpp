// Tests the parsing of host files and lists, and the placement of ranks on hosts.

#include "mpiexec/hosts.h"

#include <absl/strings/str_cat.h>
#include <gtest/gtest.h>

#include <fstream>

#include "runtime/config/options.h"

namespace strictmpi::mpiexec {
namespace {

std::string listed(const Hosts& hosts) {
  std::string text;
  for (const HostEntry& host : hosts) absl::StrAppend(&text, text.empty() ? "" : ",", host.name, ":", host.slots);
  return text;
}

// Returns the hosts as a list, or the error message without the file's path.
std::string read_as_host_file(const std::string& text) {
  const std::string path = absl::StrCat(testing::TempDir(), "hosts-", getpid());
  std::ofstream(path) << text;
  std::string result;
  try {
    result = listed(read_host_file(path));
  } catch (const UsageError& error) {
    result = std::string(error.what()).substr(path.size());
  }
  unlink(path.c_str());
  return result;
}

TEST(HostFile, IsReadInTheFormsOfHydraAndOpenMpi) {
  EXPECT_EQ(read_as_host_file("a\nb:2\nc slots=3 max_slots=8 # large\n"), "a:0,b:2,c:3");
  EXPECT_EQ(read_as_host_file("\xEF\xBB\xBF# mine\r\n\r\n a\r\nb:2 # old\rc\tSLOTS=3"), "a:0,b:2,c:3");
}

TEST(HostFile, HasItsWrongLineNamed) {
  EXPECT_EQ(read_as_host_file("a\nb:none\n"), ":2: 'none' is not a number of slots");
  EXPECT_EQ(read_as_host_file("a;b\n"), ":1: 'a;b' is not a host's name");
  EXPECT_EQ(read_as_host_file("a b\n"), ":1: 'b' is not understood; a line is HOST, HOST:N or HOST slots=N");
  EXPECT_EQ(read_as_host_file("# nothing\n"), " names no host");
}

TEST(Placement, FillsSlotsInTurnAndKeepsEachHostsRanksTogether) {
  EXPECT_EQ(listed(place_ranks(parse_host_list("a,b"), 5, 0)), "a:3,b:2");
  EXPECT_EQ(listed(place_ranks(parse_host_list("a:3, b:3,c"), 4, 0)), "a:3,b:1");
  EXPECT_EQ(listed(place_ranks(parse_host_list("a:3,b:3"), 4, 2)), "a:2,b:2");
  EXPECT_EQ(listed(place_ranks(parse_host_list("a,A,b"), 3, 0)), "a:2,b:1");
}

}  // namespace
}  // namespace strictmpi::mpiexec
