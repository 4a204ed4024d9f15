// The functions that the program would call without the heap tracker, as found by dlsym(RTLD_NEXT).
#pragma once

#include <dlfcn.h>
#include <link.h>
#include <malloc.h>
#include <sys/mman.h>

#include <atomic>
#include <cstdlib>
#include <optional>

#include "interposers/heap/other_allocators.h"
#include "runtime/base/tuning.h"

namespace strictmpi::heap {

struct Next {
  static std::string_view file_of(void* (*function)(std::size_t)) {
    Dl_info place{};
    std::string_view path = dladdr(reinterpret_cast<void*>(function), &place) != 0 ? place.dli_fname : "";
    path.remove_prefix(path.rfind('/') + 1);
    return path;
  }

  template <class Function>
  static Function* find(Function& /*same_type*/, const char* name) {
    return reinterpret_cast<Function*>(dlsym(RTLD_NEXT, name));
  }

  void* (*malloc)(std::size_t) = find(::malloc, "malloc");
  void* (*calloc)(std::size_t, std::size_t) = find(::calloc, "calloc");
  void* (*realloc)(void*, std::size_t) = find(::realloc, "realloc");
  void* (*memalign)(std::size_t, std::size_t) = find(::memalign, "memalign");
  void* (*aligned_alloc)(std::size_t, std::size_t) = find(::aligned_alloc, "aligned_alloc");
  int (*posix_memalign)(void**, std::size_t, std::size_t) = find(::posix_memalign, "posix_memalign");
  void (*free)(void*) = find(::free, "free");
  std::size_t (*malloc_usable_size)(void*) = find(::malloc_usable_size, "malloc_usable_size");
  int (*munmap)(void*, std::size_t) = find(::munmap, "munmap");
  int (*mprotect)(void*, std::size_t, int) = find(::mprotect, "mprotect");
  void* (*dlopen)(const char*, int) = find(::dlopen, "dlopen");
  int (*dl_iterate_phdr)(int (*)(dl_phdr_info*, std::size_t, void*), void*) = find(::dl_iterate_phdr,
                                                                                   "dl_iterate_phdr");

  const bool is_glibc = file_of(malloc) == "libc.so.6";
  // Other allocators put smaller blocks closer together than the records allow.
  const std::size_t least_bytes = is_other_allocator(file_of(malloc)) ? 32 : 0;
};

// The functions are looked up on first use, since the first allocation can come before any constructor. That allocation
// also comes before any second thread, so the lookup needs no guard.
inline const Next& next() {
  struct Storage {
    STRICTMPI_RARE void fill() { functions.emplace(); }

    std::optional<Next> functions;
  };
  static constinit Storage storage;
  if (!storage.functions) storage.fill();
  return *storage.functions;
}

}  // namespace strictmpi::heap
