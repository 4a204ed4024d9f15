#include "checks/memory/imports.h"

#include <dlfcn.h>
#include <link.h>
#include <sys/mman.h>
#include <unistd.h>

#include <atomic>
#include <memory>

#include "runtime/errors/checked_arithmetic.h"

namespace strictmpi::checks {
namespace {

#if defined(__x86_64__)
constexpr unsigned kCallSlot = R_X86_64_JUMP_SLOT;
constexpr unsigned kAddressSlot = R_X86_64_GLOB_DAT;
#else
constexpr unsigned kCallSlot = R_AARCH64_JUMP_SLOT;
constexpr unsigned kAddressSlot = R_AARCH64_GLOB_DAT;
#endif

class LoadedModule {
 public:
  explicit LoadedModule(const link_map& map) : map_(map), base_(static_cast<Address>(map.l_addr)) {
    auto read_if_own = [](dl_phdr_info* module, std::size_t /*size*/, void* self) {
      return static_cast<LoadedModule*>(self)->read_segments(*module) ? 1 : 0;
    };
    dl_iterate_phdr(read_if_own, this);
  }

  ReplacedImport replace_imports(ImportReplacer replace) {
    for (const auto& [table, size] : {std::pair(DT_JMPREL, DT_PLTRELSZ), std::pair(DT_RELA, DT_RELASZ)}) {
      const std::span relocations(table_at<Elf64_Rela>(table), dynamic_entry(size) / sizeof(Elf64_Rela));
      for (const Elf64_Rela& relocation : relocations) replace_import(relocation, replace);
    }
    return replaced_;
  }

 private:
  bool read_segments(const dl_phdr_info& module) {
    if (module.dlpi_name != map_.l_name) return false;
    for (const Elf64_Phdr& segment : std::span(module.dlpi_phdr, module.dlpi_phnum)) {
      const Address begin = base_ + static_cast<Address>(segment.p_vaddr);
      const Address end = begin + static_cast<Count>(segment.p_memsz);
      if (segment.p_type == PT_LOAD) memory_ = {memory_.end == 0 ? begin : memory_.begin, end};
      if (segment.p_type == PT_GNU_RELRO) read_only_pages_ = {page_of(begin), page_of(end)};
    }
    return true;
  }

  static Address page_of(Address address) { return address - address % getpagesize(); }

  // Returns zero if the dynamic section has no entry with the tag.
  Address dynamic_entry(Elf64_Sxword tag) const {
    for (const Elf64_Dyn* entry = map_.l_ld; entry->d_tag != DT_NULL; ++entry) {
      if (entry->d_tag == tag) return static_cast<Address>(entry->d_un.d_val);
    }
    return 0;
  }

  // The loader relocates a table's offset to an address only if the dynamic section is writable.
  template <class T>
  const T* table_at(Elf64_Sxword tag) const {
    const Address entry = dynamic_entry(tag);
    return pointer_to<const T>(entry >= base_ ? entry : base_ + entry);
  }

  void replace_import(const Elf64_Rela& relocation, ImportReplacer replace) {
    if (ELF64_R_TYPE(relocation.r_info) != kCallSlot && ELF64_R_TYPE(relocation.r_info) != kAddressSlot) return;
    const Elf64_Sym& symbol = table_at<Elf64_Sym>(DT_SYMTAB)[ELF64_R_SYM(relocation.r_info)];
    const Address slot = base_ + static_cast<Address>(relocation.r_offset);
    const std::atomic_ref target(*pointer_to<Address>(slot));
    if (symbol.st_shndx != SHN_UNDEF || target == 0) return;
    const bool is_bound = target < memory_.begin || target >= memory_.end;
    const Address replacement = replace(table_at<char>(DT_STRTAB) + symbol.st_name, is_bound ? target.load() : 0);
    if (replacement == 0) return;

    const bool is_read_only = slot >= read_only_pages_.begin && slot < read_only_pages_.end;
    if (is_read_only && mprotect(pointer_to(page_of(slot)), 1, PROT_READ | PROT_WRITE) != 0) return;
    target = replacement;
    replaced_ = {slot, replacement};
    if (is_read_only) mprotect(pointer_to(page_of(slot)), 1, PROT_READ);
  }

  const link_map& map_;
  const Address base_;
  Interval memory_;
  Interval read_only_pages_;
  ReplacedImport replaced_;
};

}  // namespace

std::vector<LoadedName> loaded_modules() {
  std::vector<LoadedName> names;
  auto add_name = [](dl_phdr_info* module, std::size_t /*size*/, void* list) {
    static_cast<std::vector<LoadedName>*>(list)->push_back({module->dlpi_name, address_of(module->dlpi_phdr)});
    return 0;
  };
  dl_iterate_phdr(add_name, &names);
  return names;
}

ReplacedImport replace_imports(const std::string& module, ImportReplacer replace) {
  // dlopen waits for any other thread that is loading the module, and the handle keeps the module from being unloaded.
  const std::unique_ptr<void, int (*)(void*)> handle(
      dlopen(module.empty() ? nullptr : module.c_str(), RTLD_LAZY | RTLD_NOLOAD), dlclose);
  link_map* map = nullptr;
  if (!handle || dlinfo(handle.get(), RTLD_DI_LINKMAP, &map) != 0) return {};
  return LoadedModule(*map).replace_imports(replace);
}

// The slot is read within the loader's listing, during which no module is unloaded.
bool is_still_replaced(ReplacedImport import) {
  auto has_replacement = [](dl_phdr_info* module, std::size_t /*size*/, void* argument) {
    const auto [slot, replacement] = *static_cast<ReplacedImport*>(argument);
    for (const Elf64_Phdr& segment : std::span(module->dlpi_phdr, module->dlpi_phnum)) {
      if (segment.p_type == PT_LOAD && slot - module->dlpi_addr - segment.p_vaddr < segment.p_memsz)
        return *pointer_to<Address>(slot) == replacement ? 1 : 0;
    }
    return 0;
  };
  return dl_iterate_phdr(has_replacement, &import) != 0;
}

bool has_import(const std::string& module, absl::FunctionRef<bool(std::string_view name)> is_wanted) {
  bool is_found = false;
  replace_imports(module, [&](std::string_view name, Address /*bound*/) {
    is_found |= is_wanted(name);
    return Address{0};
  });
  return is_found;
}

}  // namespace strictmpi::checks
