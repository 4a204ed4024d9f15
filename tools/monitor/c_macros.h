// The macros that a C or C++ file defines itself. They are not expanded, but where one is used, the source may not show
// all the names and calls that the compiler has seen.
#pragma once

#include <map>
#include <set>

#include "monitor/c_tokens.h"

namespace strictmpi::monitor {

class CMacros {
 public:
  explicit CMacros(const std::vector<std::string>& lines);

  bool defines(std::string_view name) const { return bodies_.contains(name); }
  // Returns the words of the macro's definitions, and of the macros that those use. A name that is no macro has none.
  std::set<std::string> words_of(std::string_view name) const;
  bool any_mentions(std::string_view word) const;

 private:
  std::map<std::string, std::set<std::string>, std::less<>> bodies_;
};

}  // namespace strictmpi::monitor
