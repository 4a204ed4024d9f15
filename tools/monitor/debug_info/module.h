// Reads the symbols, line tables and DWARF of one program or shared library from its file, with libdw. Addresses are
// given as offsets in the module, so no running process is needed. Debug information is never downloaded.
#pragma once

#include <elfutils/libdwfl.h>
#include <sys/stat.h>

#include <map>
#include <memory>
#include <set>

#include "monitor/debug_info/dies.h"
#include "runtime/protocol/monitor_protocol.h"

namespace strictmpi::monitor {

// A module whose file cannot be read has no compilation units.
class Module {
 public:
  // Where a call is made.
  struct CallSite {
    Dwarf_Die unit;
    // The address as the unit's DWARF has it, without the bias.
    Dwarf_Addr address;
    // The functions around the call, outermost first: the one that was compiled, then those inlined into it.
    std::vector<Dwarf_Die> functions;
  };

  struct Section {
    std::string name;
    bool is_writable;
  };

  // `version` identifies the build that a rank has loaded, and is empty if that is unknown.
  explicit Module(std::string path, const std::string& version = "");

  // Returns false if the file may be another build, whose variables would be the wrong ones.
  bool is_as_loaded() const { return is_as_loaded_; }
  // Whether the file has been written to since it was opened, in which case the parts not yet read are lost.
  bool is_overwritten() const;
  const std::string& path() const { return path_; }
  // An offset in the module is an address in a unit plus the bias.
  Dwarf_Addr bias() const { return bias_; }
  const std::vector<Dwarf_Die>& units() const { return units_; }

  // Returns false for a symbol that the module imports, and nullopt for one that is not in its symbol table.
  std::optional<bool> defines(std::string_view symbol) const;
  // Whether any function of the module has a stack protector.
  bool has_stack_protector();

  // The names of the functions that the module defines, by their offsets.
  const std::multimap<GElf_Addr, const char*>& function_symbols();
  std::optional<Dwarf_Die> unit_at(Dwarf_Addr offset) const;
  // Returns nullopt for an offset outside all sections.
  std::optional<Section> section_at(Address offset) const;

  // In the remaining functions, `offset` is that of a return address.
  // Returns the bounds of the return addresses around `offset` that lie in no unit. They are equal if `offset` does.
  std::pair<Address, Address> stripped_code_around(Address offset) const;
  // Whether the calling function has several names, as when a linker has folded functions that had the same code.
  bool has_several_names(Address offset);
  std::optional<CallSite> call_site(Address offset) const;
  // Returns the source frames, innermost first. Inlining gives one address several frames.
  const SourceStack& frames_at(Address offset);
  // Returns the files and lines that the site's outermost function has instructions for.
  std::set<std::pair<std::string, int>> lines_of(const CallSite& site) const;
  // Returns false if arguments may have been pushed for the call, which debug information does not allow for.
  bool has_steady_stack_pointer(Address offset) const;

 private:
  struct UnitRange {
    Dwarf_Addr begin;
    Dwarf_Die unit;
  };

  void begin_session();
  void index_units();
  SourceStack look_up(Address offset) const;

  const std::string path_;
  std::unique_ptr<Dwfl, decltype(&dwfl_end)> session_;
  struct stat opened_ {};
  Dwfl_Module* module_ = nullptr;
  // A separate debug file that libdw has found but could not read.
  std::string compressed_debug_file_;
  bool is_as_loaded_ = true;
  std::optional<bool> has_stack_protector_;
  // The map is filled on first use.
  std::multimap<GElf_Addr, const char*> function_symbols_;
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
