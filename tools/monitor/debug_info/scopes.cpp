#include "monitor/debug_info/scopes.h"

#include <absl/strings/ascii.h>

#include <algorithm>

namespace strictmpi::monitor {
namespace {

// Returns "wait" for "Halo<int>::wait(int)".
std::string unqualified(std::string name) {
  name = name.substr(0, name.rfind('('));
  for (int depth = 0; !name.empty() && (depth > 0 || name.back() == '>'); name.pop_back())
    depth += static_cast<int>(name.back() == '>') - static_cast<int>(name.back() == '<');
  return name.substr(name.find_last_of(": ") + 1);
}

}  // namespace

bool Scope::has_ended(Dwarf_Addr address, const SourceStack& position, const std::vector<std::string>& callees) const {
  auto may_be_inside = [&](const SourceFrame& frame) {
    return frame.line == 0 || (frame.function == function && frame.line >= first_line && frame.line <= last_line);
  };
  // A destructor or an operator is called without being named.
  auto may_be_called_inside = [&](const std::string& callee) {
    const std::string name = unqualified(callee);
    return callee.find('~') != std::string::npos || callee.find("operator") != std::string::npos ||
           words->contains(name) || words->contains(absl::AsciiStrToLower(name));
  };
  std::optional<Dwarf_Die> block = die;
  if (block && dwarf_haspc(&*block, address) != 0) return false;
  return std::ranges::none_of(position, may_be_inside) &&
         !(words && std::ranges::any_of(callees, may_be_called_inside));
}

}  // namespace strictmpi::monitor
