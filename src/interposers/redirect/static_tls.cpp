#include "interposers/redirect/static_tls.h"

#include <span>

#include "interposers/redirect/system.h"

namespace strictmpi::redirect {
namespace {

constexpr std::string_view kTunables = "GLIBC_TUNABLES";
constexpr std::string_view kTunable = "glibc.rtld.optional_static_tls=";
constexpr std::size_t kDefaultRoom = 512;

bool has_static_tls(const link_map& library) {
  for (const ElfW(Dyn)* entry = library.l_ld; entry != nullptr && entry->d_tag != DT_NULL; ++entry) {
    if (entry->d_tag == DT_FLAGS) return (entry->d_un.d_val & DF_STATIC_TLS) != 0;
  }
  return false;
}

std::size_t tls_bytes(const link_map& library) {
  const auto& header = *reinterpret_cast<const ElfW(Ehdr)*>(library.l_addr);
  const auto* segments = reinterpret_cast<const ElfW(Phdr)*>(library.l_addr + header.e_phoff);
  for (const ElfW(Phdr) & segment : std::span(segments, header.e_phnum)) {
    if (segment.p_type == PT_TLS) return segment.p_memsz + segment.p_align;
  }
  return 0;
}

std::size_t room_in(std::string_view tunables) {
  const std::size_t start = tunables.rfind(kTunable);
  if (start == std::string_view::npos) return kDefaultRoom;
  tunables.remove_prefix(start + kTunable.size());
  return leading_number(tunables);
}

}  // namespace

void make_room_for_static_tls(const link_map& library) {
  static std::size_t needed = 0;
  // glibc always allows for the thread-local storage of the program itself.
  if (*library.l_name == '\0' || !has_static_tls(library)) return;
  needed += tls_bytes(library);
  const std::string_view tunables = variable(kTunables);
  if (needed <= room_in(tunables)) return;
  Text setting{kTunables, "=", tunables, tunables.empty() ? "" : ":", kTunable};
  setting.append(needed + 8 * kDefaultRoom);
  // A truncated setting would have no effect, and the process would restart for ever.
  if (needed <= room_in(setting)) restart_with(setting.c_str());
}

}  // namespace strictmpi::redirect
