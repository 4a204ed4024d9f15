#include "checks/memory/kernel_mappings.h"

#include <fcntl.h>
#include <sys/ioctl.h>

#include <array>
#include <cinttypes>
#include <fstream>

#include "runtime/base/descriptor.h"

namespace strictmpi::checks {
namespace {

// /proc/self/maps would be empty once the main thread has exited.
constexpr const char* kMapsFile = "/proc/thread-self/maps";

// The argument of PROCMAP_QUERY, which older headers lack.
struct MappingQuery {
  static constexpr std::uint64_t kReadable = 1;
  static constexpr std::uint64_t kWritable = 2;

  std::uint64_t size = sizeof(MappingQuery);
  std::uint64_t options = 0;
  Address address = 0;
  Address begin = 0;
  Address end = 0;
  std::uint64_t access = 0;
  std::uint64_t page_bytes = 0;
  std::uint64_t file_offset = 0;
  std::uint64_t inode = 0;
  std::array<std::uint64_t, 4> device_name_and_build_id = {};
};

constexpr unsigned long kQueryRequest = _IOWR('f', 17, MappingQuery);

}  // namespace

std::optional<std::vector<KernelMapping>> query_mappings(Interval wanted) {
  const Descriptor file(open(kMapsFile, O_RDONLY | O_CLOEXEC));
  if (!file) return std::nullopt;
  std::vector<KernelMapping> mappings;
  for (Address next = wanted.begin; next < wanted.end; next = mappings.back().memory.end) {
    MappingQuery query{.address = next};
    if (ioctl(file.get(), kQueryRequest, &query) != 0) return errno == ENOENT ? std::optional(mappings) : std::nullopt;
    const bool is_writable = (query.access & MappingQuery::kWritable) != 0;
    const bool is_readable = is_writable || (query.access & MappingQuery::kReadable) != 0;
    mappings.push_back({{query.begin, query.end}, is_readable, is_writable, query.inode != 0});
  }
  return mappings;
}

std::optional<std::vector<KernelMapping>> read_mappings(Interval wanted) {
  // The kernel writes out only as many lines as a read asks for.
  std::array<char, 1024> small_buffer;
  std::ifstream file;
  file.rdbuf()->pubsetbuf(small_buffer.data(), small_buffer.size());
  file.open(kMapsFile);
  if (!file) return std::nullopt;

  std::vector<KernelMapping> mappings;
  for (std::string line; std::getline(file, line);) {
    Interval memory;
    char access[5] = "";
    const int fields = std::sscanf(line.c_str(), "%" SCNx64 "-%" SCNx64 " %4s", &memory.begin, &memory.end, access);
    if (fields != 3 || memory.begin < 0) continue;
    const bool is_writable = access[1] == 'w';
    const std::string path = line.substr(std::min(line.find('/'), line.size()));
    const bool is_readable = is_writable || access[0] == 'r';
    mappings.push_back({memory, is_readable, is_writable, !path.empty(), access[3] == 's' ? path : ""});
    if (memory.end >= wanted.end) break;
  }
  return mappings;
}

}  // namespace strictmpi::checks
