// The library's own operator new and delete. Like the C++ library that is linked in, they are not exported.

#include "api/c/allocation.h"

#include <sys/mman.h>

#include <algorithm>
#include <atomic>
#include <cstdlib>
#include <new>

#include "runtime/base/valgrind.h"

namespace strictmpi::api {
namespace {

std::atomic<bool> may_use_malloc = true;

[[maybe_unused]] STRICTMPI_RARE void* map_block(std::size_t bytes) {
  void* block = mmap(nullptr, bytes, PROT_READ | PROT_WRITE, MAP_PRIVATE | MAP_ANONYMOUS, -1, 0);
  return block != MAP_FAILED ? block : nullptr;
}

}  // namespace

void stop_using_malloc() {
  // Valgrind's malloc has no lock that could be held, and Valgrind would report the blocks as leaked.
  may_use_malloc = is_under_valgrind();
}

}  // namespace strictmpi::api

// A sanitizer's own operators check more. A shared C++ library would free with its own what these allocate.
#if defined(STRICTMPI_STATIC_CXX) && !defined(__SANITIZE_ADDRESS__) && !defined(__SANITIZE_THREAD__)

[[gnu::noinline]] void* operator new(std::size_t bytes) {
  using namespace strictmpi::api;
  bytes = std::max<std::size_t>(bytes, 1);
  void* block = may_use_malloc.load(std::memory_order_relaxed) ? std::malloc(bytes) : map_block(bytes);
  if (block == nullptr) throw std::bad_alloc();
  return block;
}

[[gnu::noinline]] void operator delete(void* block) noexcept {
  if (strictmpi::api::may_use_malloc.load(std::memory_order_relaxed)) std::free(block);
}

void operator delete(void* block, std::size_t /*bytes*/) noexcept {
  operator delete(block);
}

#endif
