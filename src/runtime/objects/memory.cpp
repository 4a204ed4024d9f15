#include "runtime/objects/memory.h"

#include <absl/strings/numbers.h>

#include <bit>

#include "runtime/base/no_destructor.h"
#include "runtime/objects/observer.h"

namespace strictmpi {
namespace {

constexpr std::size_t kCacheLineBytes = 64;
// This size exceeds any address space. Sanitizers end the process on such a request rather than fail it.
constexpr Count kImpossibleBytes = Count{1} << 48;

using Allocations = std::map<const void*, Allocation>;

Memory allocate_aligned(Count bytes, std::size_t alignment) {
  void* memory = nullptr;
  if (bytes >= kImpossibleBytes || posix_memalign(&memory, alignment, std::max<Count>(bytes, 1)) != 0) {
    throw std::bad_alloc();
  }
  return Memory(static_cast<std::byte*>(memory));
}

}  // namespace

Memory allocate(Count bytes) {
  return allocate_aligned(bytes, alignof(std::max_align_t));
}

Memory allocate_for_program(Count bytes, const Hints& hints, Count granule) {
  std::size_t asked = 0;
  const bool is_asked = absl::SimpleAtoi(hints.get("mpi_minimum_memory_alignment").value_or(""), &asked);
  const std::size_t least = std::max<std::size_t>(granule, kCacheLineBytes);
  Memory memory = allocate_aligned(round_up(std::min(bytes, kImpossibleBytes), granule),
                                   is_asked && std::has_single_bit(asked) ? std::max(asked, least) : least);
  observer().allocated_for_program(address_of(memory.get()), bytes);
  return memory;
}

const Allocations& allocations() {
  return singleton<Allocations>();
}

void* alloc_mem(Count bytes, const Hints& hints) {
  Memory memory = allocate_for_program(bytes, hints);
  void* base = memory.get();
  singleton<Allocations>().emplace(base, Allocation{std::move(memory), bytes, current_call()});
  return base;
}

void free_mem(const void* base) {
  singleton<Allocations>().erase(base);
}

}  // namespace strictmpi
