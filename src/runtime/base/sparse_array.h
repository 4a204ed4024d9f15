// A three-level radix table for shadow memory. The table needs no constructor, lock or malloc, so an allocator can use
// it.
#pragma once

#include <sys/mman.h>

#include <array>
#include <atomic>
#include <cstdint>

namespace strictmpi {

// Points a null link to new memory of zero bytes. Returns what the link points to, or null if memory runs out.
template <class Part>
Part* map_if_null(std::atomic<Part*>& link) {
  Part* present = link.load(std::memory_order_acquire);
  if (present != nullptr) return present;
  void* memory = mmap(nullptr, sizeof(Part), PROT_READ | PROT_WRITE, MAP_PRIVATE | MAP_ANONYMOUS, -1, 0);
  if (memory == MAP_FAILED) return nullptr;
  madvise(memory, sizeof(Part), MADV_NOHUGEPAGE);
  // A thread that loses the race leaks its mapping, which costs only address space.
  return link.compare_exchange_strong(present, static_cast<Part*>(memory)) ? static_cast<Part*>(memory) : present;
}

// An array with an element for every few bytes of the address space, which takes memory only where it is used. Elements
// are initially zero bytes.
template <class T>
class SparseArray {
 public:
  static constexpr int kIndexBits = 44;

  // Returns null if make() has not been called for any index in the same leaf.
  T* find(std::uint64_t index) const {
    if (index >> kIndexBits != 0) return nullptr;
    const Branch* branch = branches_[index >> (kLeafBits + kBranchBits)].load(std::memory_order_acquire);
    Leaf* leaf = branch != nullptr ? (*branch)[leaf_of(index)].load(std::memory_order_acquire) : nullptr;
    return leaf != nullptr ? &(*leaf)[index % leaf->size()] : nullptr;
  }

  // Returns the element, mapping its leaf if necessary. Returns null if memory runs out or the index is too large.
  T* make(std::uint64_t index) {
    T* const element = find(index);
    return element != nullptr ? element : make_leaf_of(index);
  }

 private:
  [[gnu::noinline]] T* make_leaf_of(std::uint64_t index) {
    if (index >> kIndexBits != 0) return nullptr;
    Branch* branch = map_if_null(branches_[index >> (kLeafBits + kBranchBits)]);
    Leaf* leaf = branch != nullptr ? map_if_null((*branch)[leaf_of(index)]) : nullptr;
    return leaf != nullptr ? &(*leaf)[index % leaf->size()] : nullptr;
  }

  static constexpr int kLeafBits = 16;
  static constexpr int kBranchBits = 14;

  using Leaf = std::array<T, 1 << kLeafBits>;
  using Branch = std::array<std::atomic<Leaf*>, 1 << kBranchBits>;

  static std::size_t leaf_of(std::uint64_t index) { return (index >> kLeafBits) % (1 << kBranchBits); }

  std::array<std::atomic<Branch*>, 1 << (kIndexBits - kBranchBits - kLeafBits)> branches_{};
};

}  // namespace strictmpi
