// jemalloc, tcmalloc and mimalloc have an operator new that does not call malloc, and so passes the heap tracker by.
// This library is preloaded with the tracker in programs that use one of them. Aligned blocks stay the allocator's
// alone.

#include <dlfcn.h>

#include <cstdlib>
#include <new>

namespace {

// The allocator's own operator calls the new-handler and throws.
[[gnu::noinline]] void* allocate_or_throw(std::size_t bytes) {
  return reinterpret_cast<void* (*)(std::size_t)>(dlsym(RTLD_NEXT, "_Znwm"))(bytes);
}

}  // namespace

#pragma GCC visibility push(default)

void* operator new(std::size_t bytes) {
  void* block = std::malloc(bytes);
  return block != nullptr ? block : allocate_or_throw(bytes);
}

void* operator new[](std::size_t bytes) {
  return operator new(bytes);
}

void operator delete(void* block) noexcept {
  std::free(block);
}

void operator delete[](void* block) noexcept {
  std::free(block);
}

void operator delete(void* block, std::size_t /*bytes*/) noexcept {
  std::free(block);
}

void operator delete[](void* block, std::size_t /*bytes*/) noexcept {
  std::free(block);
}

void operator delete(void* block, const std::nothrow_t& /*tag*/) noexcept {
  std::free(block);
}

void operator delete[](void* block, const std::nothrow_t& /*tag*/) noexcept {
  std::free(block);
}

#pragma GCC visibility pop
