// Free lists for small objects. Reusing a block costs a fraction of what malloc does once more than a few are live. The
// library's lock guards the lists.
#pragma once

#include <cstddef>
#include <new>
#include <utility>

namespace strictmpi {

// A base for objects that are created and destroyed for each message.
class Pooled {
 public:
  static void* operator new(std::size_t bytes) {  // NOLINT(misc-new-delete-overloads): the sized delete matches it
    if (bytes > kLargestBytes) return ::operator new(bytes);
    Pool& pool = pools[size_class(bytes)];
    if (pool.first == nullptr) return ::operator new(size_class(bytes) * kStepBytes);
    pool.bytes -= size_class(bytes) * kStepBytes;
    return std::exchange(pool.first, pool.first->next);
  }

  static void operator delete(void* memory, std::size_t bytes) {
    if (bytes > kLargestBytes || pools[size_class(bytes)].bytes >= kLargestPool) return ::operator delete(memory);
    Pool& pool = pools[size_class(bytes)];
    pool.first = new (memory) FreeBlock{pool.first};
    pool.bytes += size_class(bytes) * kStepBytes;
  }

 private:
  struct FreeBlock {
    FreeBlock* next;
  };
  struct Pool {
    FreeBlock* first;
    std::ptrdiff_t bytes;
  };

  static constexpr std::size_t kStepBytes = 64;
  static constexpr std::size_t kLargestBytes = 1280;
#ifdef __SANITIZE_ADDRESS__
  // Reuse would hide a use after free.
  static constexpr std::ptrdiff_t kLargestPool = 0;
#else
  static constexpr std::ptrdiff_t kLargestPool = 8 << 20;
#endif

  static constexpr std::size_t size_class(std::size_t bytes) {
    return (bytes + kStepBytes - 1) / kStepBytes;
  }

  static inline Pool pools[kLargestBytes / kStepBytes + 1];
};

}  // namespace strictmpi
