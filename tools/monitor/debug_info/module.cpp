#include "monitor/debug_info/module.h"

#include <fcntl.h>

#include <algorithm>
#include <cstring>
#include <limits>

#include "monitor/debug_info/compressed_sections.h"
#include "monitor/debug_info/dies.h"
#include "runtime/base/leak_sanitizer.h"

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

// libdw would download debug files from the servers in DEBUGINFOD_URLS, which could hold the job up for minutes. The
// value is emptied in place, since unsetenv() is unsafe beside another thread, and is restored for child processes.
bool hide_debuginfod_servers() {
  static char* const servers = std::getenv("DEBUGINFOD_URLS");
  if (servers == nullptr) return false;
  static const char first = *servers;
  pthread_atfork(nullptr, nullptr, [] { *servers = first; });
  *servers = '\0';
  return true;
}

Descriptor open_decompressed(const std::string& path) {
  return without_zstd_sections(Descriptor(open(path.c_str(), O_RDONLY | O_CLOEXEC | O_NONBLOCK)));
}

// Searches by build id and by .gnu_debuglink, on this machine only.
int find_debug_file(Dwfl_Module* module, void** data, const char* name, Dwarf_Addr base, const char* file,
                    const char* link, GElf_Word checksum, char** found) {
  [[maybe_unused]] static const bool has_hidden_servers = hide_debuginfod_servers();
  // libdw loads its download client even so, whose TLS library never frees its state.
  const ScopedLeakCheckDisabler of_the_client;
  // The search reads the file that it finds, so a compressed one has to be known before.
  const std::string compressed = std::exchange(*static_cast<std::string*>(*data), "");
  if (!compressed.empty()) return open_decompressed(compressed).release();
  return dwfl_standard_find_debuginfo(module, data, name, base, file, link, checksum, found);
}

constexpr Dwfl_Callbacks kCallbacks{dwfl_build_id_find_elf, find_debug_file, dwfl_offline_section_address, nullptr};

Bytes build_id_of(Dwfl_Module* module) {
  const unsigned char* bits = nullptr;
  GElf_Addr address = 0;
  const int length = dwfl_module_build_id(module, &bits, &address);
  return std::as_bytes(std::span(bits, std::max(length, 0)));
}

// A return address belongs to whatever follows the call.
Dwarf_Addr call_before(Address return_address) {
  return static_cast<Dwarf_Addr>(return_address - 1);
}

}  // namespace

Module::Module(std::string path, const std::string& version) : path_(std::move(path)), session_(nullptr, dwfl_end) {
  stat(path_.c_str(), &opened_);
  begin_session();
  if (module_ == nullptr) return;
  const Bytes build_id = build_id_of(module_);
  is_as_loaded_ = version.empty() || version == version_of_module(build_id, path_);
  // Without a build id, the file can also be this host's copy of the same build, whose lines are right.
  if (!is_as_loaded_ && !build_id.empty()) module_ = nullptr;
  index_units();
  const char* debug_file = nullptr;
  dwfl_module_info(module_, nullptr, nullptr, nullptr, nullptr, nullptr, nullptr, &debug_file);
  if (!units_.empty() || debug_file == nullptr) return;
  compressed_debug_file_ = debug_file;
  begin_session();
  index_units();
}

void Module::begin_session() {
  session_.reset(dwfl_begin(&kCallbacks));
  if (!session_) throw std::bad_alloc();
  Descriptor file = open_decompressed(path_);
  module_ = dwfl_report_elf(session_.get(), path_.c_str(), path_.c_str(), file.get(), 0, true);
  dwfl_report_end(session_.get(), nullptr, nullptr);
  if (module_ == nullptr) return;
  file.release();
  void** data = nullptr;
  dwfl_module_info(module_, &data, nullptr, nullptr, nullptr, nullptr, nullptr, nullptr);
  *data = &compressed_debug_file_;
}

bool Module::is_overwritten() const {
  struct stat now {};
  if (module_ == nullptr || stat(path_.c_str(), &now) != 0 || now.st_ino != opened_.st_ino) return false;
  return now.st_mtim.tv_sec != opened_.st_mtim.tv_sec || now.st_mtim.tv_nsec != opened_.st_mtim.tv_nsec;
}

bool Module::has_stack_protector() {
  if (!has_stack_protector_) has_stack_protector_ = defines("__stack_chk_fail").has_value();
  return *has_stack_protector_;
}

// Builds an index of the units' address ranges, since clang writes no .debug_aranges, which libdw's own look-up needs.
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
    // The name of an import can have its version after it.
    if (name != nullptr && std::string_view(name, std::strcspn(name, "@")) == symbol)
      return entry.st_shndx != SHN_UNDEF;
  }
  return std::nullopt;
}

std::optional<Module::Section> Module::section_at(Address offset) const {
  auto address = static_cast<Dwarf_Addr>(offset);
  Dwarf_Addr bias = 0;
  Elf_Scn* section = dwfl_module_address_section(module_, &address, &bias);
  Elf* file = dwfl_module_getelf(module_, &bias);
  GElf_Shdr header;
  std::size_t names = 0;
  if (gelf_getshdr(section, &header) == nullptr || elf_getshdrstrndx(file, &names) != 0) return std::nullopt;
  const char* name = elf_strptr(file, names, header.sh_name);
  return Section{name != nullptr ? name : "", (header.sh_flags & SHF_WRITE) != 0};
}

const std::multimap<GElf_Addr, const char*>& Module::function_symbols() {
  const int unread = function_symbols_.empty() ? dwfl_module_getsymtab(module_) : 0;
  for (int index = 0; index < unread; ++index) {
    GElf_Sym entry;
    const char* name = dwfl_module_getsym(module_, index, &entry, nullptr);
    if (name != nullptr && GELF_ST_TYPE(entry.st_info) == STT_FUNC && entry.st_shndx != SHN_UNDEF)
      function_symbols_.emplace(entry.st_value, name);
  }
  return function_symbols_;
}

bool Module::has_several_names(Address offset) {
  const auto after = function_symbols().upper_bound(call_before(offset));
  if (after == function_symbols_.begin()) return false;
  // A constructor's several symbols demangle alike, and a compiler's own aliases differ only after a dot.
  std::set<std::string> names;
  for (auto symbol = function_symbols_.lower_bound(std::prev(after)->first); symbol != after; ++symbol) {
    names.insert(demangle(std::string(symbol->second, std::strcspn(symbol->second, ".@")).c_str()));
  }
  return names.size() > 1;
}

std::optional<Dwarf_Die> Module::unit_at(Dwarf_Addr offset) const {
  const auto range = units_by_end_.upper_bound(offset - bias_);
  if (range == units_by_end_.end() || range->second.begin > offset - bias_) return std::nullopt;
  return range->second.unit;
}

std::pair<Address, Address> Module::stripped_code_around(Address offset) const {
  if (unit_at(call_before(offset))) return {};
  auto return_address_after = [this](Dwarf_Addr call) { return static_cast<Address>(call + bias_ + 1); };
  const auto next = units_by_end_.upper_bound(call_before(offset) - bias_);
  return {next == units_by_end_.begin() ? 0 : return_address_after(std::prev(next)->first),
          next == units_by_end_.end() ? std::numeric_limits<Address>::max() : return_address_after(next->second.begin)};
}

std::optional<Module::CallSite> Module::call_site(Address offset) const {
  const std::optional<Dwarf_Die> unit = unit_at(call_before(offset));
  if (!unit) return std::nullopt;
  CallSite site{*unit, call_before(offset) - bias_, {}};
  find_functions(with_functions(site.unit), site.address, site.functions);
  return site;
}

const SourceStack& Module::frames_at(Address offset) {
  SourceStack& frames = frames_[offset];
  if (frames.empty()) frames = look_up(offset);
  return frames;
}

std::set<std::pair<std::string, int>> Module::lines_of(const CallSite& site) const {
  Dwarf_Die unit = site.unit;
  Dwarf_Die function = site.functions.front();
  std::vector<std::pair<Dwarf_Addr, Dwarf_Addr>> ranges;
  Dwarf_Addr base = 0;
  Dwarf_Addr begin = 0;
  Dwarf_Addr end = 0;
  for (std::ptrdiff_t next = 0; (next = dwarf_ranges(&function, next, &base, &begin, &end)) > 0;)
    ranges.emplace_back(begin, end);

  Dwarf_Lines* table = nullptr;
  std::size_t rows = 0;
  dwarf_getsrclines(&unit, &table, &rows);
  std::set<std::pair<const char*, int>> found;
  for (std::size_t index = 0; index < rows; ++index) {
    Dwarf_Line* row = dwarf_onesrcline(table, index);
    Dwarf_Addr address = 0;
    int line = 0;
    dwarf_lineaddr(row, &address);
    auto has_address = [address](auto range) { return range.first <= address && address < range.second; };
    if (std::ranges::any_of(ranges, has_address) && dwarf_lineno(row, &line) == 0)
      found.emplace(dwarf_linesrc(row, nullptr, nullptr), line);
  }
  std::set<std::pair<std::string, int>> lines;
  for (const auto& [file, line] : found) lines.emplace(absolute_path(unit, file), line);
  return lines;
}

SourceStack Module::look_up(Address offset) const {
  SourceFrame frame{.function = "", .file = "", .module = path_, .offset = offset, .may_hide_frames = true};
  if (module_ == nullptr) return {frame};
  SourceStack frames;
  if (std::optional<CallSite> site = call_site(offset)) {
    auto& [unit, address, functions] = *site;
    frame.may_hide_frames = functions.empty() || is_optimized(functions.front());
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
