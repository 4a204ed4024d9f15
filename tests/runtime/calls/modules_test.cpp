// Tests which modules count as permanent.

#include "runtime/calls/modules.h"

#include <dlfcn.h>
#include <gtest/gtest.h>
#include <link.h>

namespace strictmpi {
namespace {

Address address_in(const char* library) {
  link_map* module = nullptr;
  dlinfo(dlopen(library, RTLD_NOW), RTLD_DI_LINKMAP, &module);
  return address_of(module->l_ld);
}

TEST(Modules, OnlyThoseThatAreLoadedLaterCanBeUnloaded) {
  EXPECT_FALSE(can_be_unloaded(address_in(nullptr)));
  EXPECT_FALSE(can_be_unloaded(address_in("libc.so.6")));
  EXPECT_FALSE(can_be_unloaded(address_in("libgcc_s.so.1")));
  EXPECT_TRUE(can_be_unloaded(address_in("libBrokenLocale.so.1")));
}

}  // namespace
}  // namespace strictmpi
