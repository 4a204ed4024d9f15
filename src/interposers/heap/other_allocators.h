// What the heap tracker and the loader's auditor both know of allocators other than the C library's, and of preloading.
#pragma once

#include <string_view>

namespace strictmpi::heap {

// The auditor puts these two files at the start of LD_PRELOAD, each followed by a colon.
inline constexpr std::string_view kOperatorsFile = "libstrictmpi_new.so";
inline constexpr std::string_view kTrackerFile = "libstrictmpi_heap.so";

// These allocators keep blocks of at least 32 bytes that far apart, as the tracker's records require.
inline bool is_other_allocator(std::string_view file) {
  return file.starts_with("libjemalloc") || file.starts_with("libtcmalloc") || file.starts_with("libmimalloc");
}

}  // namespace strictmpi::heap
