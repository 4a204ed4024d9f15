#pragma once

#include <elfutils/libdwfl.h>

#include <map>
#include <memory>

#include "monitor/debug_info/dies.h"
#include "runtime/job/monitor_protocol.h"

namespace strictmpi::monitor {

// A program or library, read from its file. One that cannot be read has no units.
class Module {
 public:
  // Where a call is made.
  struct CallSite {
    Dwarf_Die unit;
    // As the unit counts.
    Dwarf_Addr address;
    // Outermost first: one that was compiled, then those inlined into it.
    std::vector<Dwarf_Die> functions;
  };

  explicit Module(std::string path);

  const std::string& path() const { return path_; }
  // What an offset in the module is more than its address in a unit.
  Dwarf_Addr bias() const { return bias_; }
  const std::vector<Dwarf_Die>& units() const { return units_; }

  // False for a symbol that it imports, and none for one that it does not name.
  std::optional<bool> defines(std::string_view symbol) const;

  // All take the offset of a return address.
  std::optional<CallSite> call_site(Address offset) const;
  // Innermost first.
  const SourceStack& frames_at(Address offset);
  // False if arguments may have been pushed for the call, which debug information does not allow for.
  bool has_steady_stack_pointer(Address offset) const;

 private:
  struct UnitRange {
    Dwarf_Addr begin;
    Dwarf_Die unit;
  };

  void index_units();
  SourceStack look_up(Address offset) const;

  const std::string path_;
  std::unique_ptr<Dwfl, decltype(&dwfl_end)> session_;
  Dwfl_Module* module_ = nullptr;
  Dwarf_Addr bias_ = 0;
  std::vector<Dwarf_Die> units_;
  std::map<Dwarf_Addr, UnitRange> units_by_end_;
  std::map<Address, SourceStack> frames_;
};

#if defined(__x86_64__)
inline constexpr unsigned kFramePointerRegister = 6;
inline constexpr unsigned kStackPointerRegister = 7;
#else
inline constexpr unsigned kFramePointerRegister = 29;
inline constexpr unsigned kStackPointerRegister = 31;
#endif

}  // namespace strictmpi::monitor
