#include "monitor/debug_info/compressed_sections.h"

#include <gelf.h>
#include <sys/mman.h>
#include <zstd.h>

#include <memory>
#include <optional>
#include <vector>

namespace strictmpi::monitor {
namespace {

constexpr Elf64_Word kZstd = 2;

struct ZstdSection {
  // The offset of the section's header in the file.
  off_t header_offset;
  GElf_Shdr header;
  GElf_Chdr compression;
};

std::vector<ZstdSection> zstd_sections_of(Elf* elf) {
  std::vector<ZstdSection> found;
  GElf_Ehdr file;
  if (gelf_getehdr(elf, &file) == nullptr || gelf_getclass(elf) != ELFCLASS64) return found;
  for (Elf_Scn* next = nullptr; (next = elf_nextscn(elf, next)) != nullptr;) {
    ZstdSection section{static_cast<off_t>(file.e_shoff + elf_ndxscn(next) * file.e_shentsize), {}, {}};
    const bool is_compressed =
        gelf_getshdr(next, &section.header) != nullptr && (section.header.sh_flags & SHF_COMPRESSED) != 0;
    if (is_compressed && gelf_getchdr(next, &section.compression) != nullptr && section.compression.ch_type == kZstd)
      found.push_back(section);
  }
  return found;
}

bool write_whole(int file, std::string_view bytes, off_t offset) {
  for (ssize_t written = 0; !bytes.empty(); bytes.remove_prefix(written), offset += written) {
    if ((written = pwrite(file, bytes.data(), bytes.size(), offset)) <= 0) return false;
  }
  return true;
}

// Writes the section's data at `end`, and points its header there.
bool decompress(ZstdSection section, std::string_view original, int copy, off_t& end) {
  const std::string_view packed =
      original.substr(section.header.sh_offset, section.header.sh_size).substr(sizeof(GElf_Chdr));
  // A damaged header must not decide how much memory is taken.
  constexpr std::size_t kLargestRatio = 1000;
  std::string data(std::min(section.compression.ch_size, kLargestRatio * packed.size()), '\0');
  if (ZSTD_decompress(data.data(), data.size(), packed.data(), packed.size()) != section.compression.ch_size)
    return false;
  section.header.sh_flags &= ~Elf64_Xword{SHF_COMPRESSED};
  section.header.sh_offset = std::exchange(end, end + std::ssize(data));
  section.header.sh_size = data.size();
  section.header.sh_addralign = 1;
  return write_whole(copy, data, static_cast<off_t>(section.header.sh_offset)) &&
         write_whole(copy, {reinterpret_cast<const char*>(&section.header), sizeof section.header},
                     section.header_offset);
}

}  // namespace

Descriptor without_zstd_sections(Descriptor file) {
  elf_version(EV_CURRENT);
  const std::unique_ptr<Elf, decltype(&elf_end)> elf(elf_begin(file.get(), ELF_C_READ_MMAP, nullptr), elf_end);
  const std::vector<ZstdSection> sections = zstd_sections_of(elf.get());
  if (sections.empty()) return file;
  std::size_t size = 0;
  const char* bytes = elf_rawfile(elf.get(), &size);
  const std::string_view original(bytes, size);
  Descriptor copy(memfd_create("strictmpi-debug-information", MFD_CLOEXEC));
  off_t end = std::ssize(original);
  bool is_whole = write_whole(copy.get(), original, 0);
  for (const ZstdSection& section : sections) is_whole = is_whole && decompress(section, original, copy.get(), end);
  return is_whole ? std::move(copy) : std::move(file);
}

}  // namespace strictmpi::monitor
