#include "monitor/debug_info/module.h"

namespace strictmpi::monitor {
namespace {

// dwarf_getscopes does not look inside namespaces and classes, where compilers put lambdas and some functions.
bool find_functions(Dwarf_Die parent, Dwarf_Addr address, std::vector<Dwarf_Die>& functions) {
  Dwarf_Die die;
  for (int result = dwarf_child(&parent, &die); result == 0; result = dwarf_siblingof(&die, &die)) {
    const int tag = dwarf_tag(&die);
    const bool holds_address = dwarf_haspc(&die, address) > 0;
    if (holds_address && (tag == DW_TAG_subprogram || tag == DW_TAG_inlined_subroutine)) functions.push_back(die);
    if (find_functions(die, address, functions) || holds_address) return true;
  }
  return false;
}

// By build id and by .gnu_debuglink, and on this machine only: a download could hold the job up for minutes.
int find_debug_file(Dwfl_Module* module, void** data, const char* name, Dwarf_Addr base, const char* file,
                    const char* link, GElf_Word checksum, char** found) {
  const char* const variable = "DEBUGINFOD_URLS";
  const char* given = std::getenv(variable);
  const std::string servers = given != nullptr ? given : "";
  unsetenv(variable);
  const int descriptor = dwfl_standard_find_debuginfo(module, data, name, base, file, link, checksum, found);
  if (given != nullptr) setenv(variable, servers.c_str(), 1);
  return descriptor;
}

constexpr Dwfl_Callbacks kCallbacks{dwfl_build_id_find_elf, find_debug_file, dwfl_offline_section_address, nullptr};

// A return address belongs to whatever follows the call.
Dwarf_Addr call_before(Address return_address) {
  return static_cast<Dwarf_Addr>(return_address - 1);
}

}  // namespace

Module::Module(std::string path) : path_(std::move(path)), session_(dwfl_begin(&kCallbacks), dwfl_end) {
  if (!session_) throw std::bad_alloc();
  module_ = dwfl_report_elf(session_.get(), path_.c_str(), path_.c_str(), -1, 0, true);
  dwfl_report_end(session_.get(), nullptr, nullptr);
  if (module_ != nullptr) index_units();
}

// clang writes no .debug_aranges, which libdw's own look-up needs.
void Module::index_units() {
  for (Dwarf_Die* unit = nullptr; (unit = dwfl_module_nextcu(module_, unit, &bias_)) != nullptr;) {
    units_.push_back(*unit);
    Dwarf_Addr base = 0;
    Dwarf_Addr begin = 0;
    Dwarf_Addr end = 0;
    for (std::ptrdiff_t next = 0; (next = dwarf_ranges(unit, next, &base, &begin, &end)) > 0;) {
      // Code that the linker discarded is left at address 0.
      if (begin != 0) units_by_end_.emplace(end, UnitRange{begin, *unit});
    }
  }
}

std::optional<bool> Module::defines(std::string_view symbol) const {
  for (int index = 0; module_ != nullptr && index < dwfl_module_getsymtab(module_); ++index) {
    GElf_Sym entry;
    const char* name = dwfl_module_getsym(module_, index, &entry, nullptr);
    if (name != nullptr && name == symbol) return entry.st_shndx != SHN_UNDEF;
  }
  return std::nullopt;
}

std::optional<Module::CallSite> Module::call_site(Address offset) const {
  const Dwarf_Addr address = call_before(offset) - bias_;
  const auto range = units_by_end_.upper_bound(address);
  if (range == units_by_end_.end() || range->second.begin > address) return std::nullopt;
  CallSite site{range->second.unit, address, {}};
  find_functions(with_functions(site.unit), address, site.functions);
  return site;
}

const SourceStack& Module::frames_at(Address offset) {
  SourceStack& frames = frames_[offset];
  if (frames.empty()) frames = look_up(offset);
  return frames;
}

SourceStack Module::look_up(Address offset) const {
  SourceFrame frame{.function = "", .file = "", .module = path_, .offset = offset};
  if (module_ == nullptr) return {frame};
  SourceStack frames;
  if (std::optional<CallSite> site = call_site(offset)) {
    auto& [unit, address, functions] = *site;
    if (Dwarf_Line* line = dwarf_getsrc_die(&unit, address)) {
      dwarf_lineno(line, &frame.line);
      frame.file = absolute_path(unit, dwarf_linesrc(line, nullptr, nullptr));
    }
    for (; functions.size() > 1; functions.pop_back()) {
      frame.function = function_name(functions.back());
      frames.push_back(frame);
      frame.file = file_of(unit, number_attribute(functions.back(), DW_AT_call_file).value_or(0));
      frame.line = static_cast<int>(number_attribute(functions.back(), DW_AT_call_line).value_or(0));
    }
    frame.function = functions.empty() ? "" : function_name(functions.back());
  }
  if (frame.function.empty()) frame.function = demangle(dwfl_module_addrname(module_, call_before(offset)));
  frames.push_back(frame);
  return frames;
}

// Pushed arguments are popped right after the call, and that begins a new row of the unwind table.
bool Module::has_steady_stack_pointer(Address offset) const {
  constexpr Dwarf_Addr kLongestPopping = 16;
  Dwarf_Addr bias = 0;
  Dwarf_Frame* found = nullptr;
  Dwarf_CFI* table = dwfl_module_eh_cfi(module_, &bias);
  if (dwarf_cfi_addrframe(table, call_before(offset) - bias, &found) != 0) return false;
  const std::unique_ptr<Dwarf_Frame, decltype(&std::free)> row(found, std::free);

  Dwarf_Addr end = 0;
  Dwarf_Op* top = nullptr;
  std::size_t length = 0;
  if (dwarf_frame_info(row.get(), nullptr, &end, nullptr) < 0 || dwarf_frame_cfa(row.get(), &top, &length) != 0)
    return false;
  const bool follows_stack_pointer = length == 1 && top->atom == DW_OP_bregx && top->number == kStackPointerRegister;
  return follows_stack_pointer && end + bias > offset + kLongestPopping;
}

}  // namespace strictmpi::monitor
