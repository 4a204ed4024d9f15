#include "interposers/redirect/static_tls.h"

#include <unistd.h>

#include <climits>
#include <cstdio>
#include <cstdlib>
#include <span>
#include <string_view>

namespace strictmpi {
namespace {

constexpr const char* kTunables = "GLIBC_TUNABLES";
constexpr std::string_view kTunable = "glibc.rtld.optional_static_tls=";
constexpr std::size_t kDefaultRoom = 512;

char** program_arguments = nullptr;

[[gnu::constructor]] void keep_arguments(int /*count*/, char** arguments) {
  program_arguments = arguments;
}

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
  return start == std::string_view::npos ? kDefaultRoom : std::strtoul(&tunables[start + kTunable.size()], nullptr, 0);
}

void restart_with(std::size_t room, const char* tunables) {
  char* extended = nullptr;
  char program[PATH_MAX] = {};
  if (asprintf(&extended, "%s%s%s%zu", tunables, *tunables != '\0' ? ":" : "", kTunable.data(), room) < 0) return;
  setenv(kTunables, extended, 1);
  if (readlink("/proc/self/exe", program, sizeof program - 1) > 0) execv(program, program_arguments);
}

}  // namespace

void make_room_for_static_tls(const link_map& library) {
  static std::size_t needed = 0;
  // The program's own is always allowed for.
  if (*library.l_name == '\0' || !has_static_tls(library)) return;
  needed += tls_bytes(library);
  const char* given = std::getenv(kTunables);
  const char* tunables = given != nullptr ? given : "";
  if (needed > room_in(tunables)) restart_with(needed + 8 * kDefaultRoom, tunables);
}

}  // namespace strictmpi
