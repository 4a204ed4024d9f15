#include "interposers/heap/unset_memory.h"

#include <sys/mman.h>
#include <unistd.h>

#include <algorithm>
#include <array>

namespace strictmpi::heap {

bool fill_as_unset(Address start, Count bytes) {
  constexpr Count kLargestFilledWhole = 64 << 10;
  if (bytes <= kLargestFilledWhole) {
    fill_with_unset_pattern(start, bytes);
    return false;
  }
  const Count page_bytes = getpagesize();
  const Address end = start + bytes;
  std::array<unsigned char, 512> residence{};
  for (Address page = start - start % page_bytes; page < end;) {
    if (mincore(pointer_to(page), std::min(end - page, std::ssize(residence) * page_bytes), residence.data()) != 0)
      return false;
    for (std::size_t index = 0; index < residence.size() && page < end; ++index, page += page_bytes) {
      const Address first = std::max(page, start);
      if (residence[index] % 2 != 0) fill_with_unset_pattern(first, std::min(page + page_bytes, end) - first);
    }
  }
  return true;
}

}  // namespace strictmpi::heap
