// An intrusive hash table with chaining. The table allocates only its buckets and does not own its items.
#pragma once

#include <cstdint>
#include <utility>
#include <vector>

#include "runtime/base/intrusive_list.h"
#include "runtime/base/types.h"

namespace strictmpi {

// Items with equal keys are found in the order in which they were added. `Index` provides key_of(item) and
// links_of(item), and a key provides digest(), whose bits need not be mixed.
template <class T, class Index>
class IntrusiveTable {
 public:
  explicit IntrusiveTable(Index index = {}) : index_(index) {}

  T* find(const auto& key) const { return first_with(key, buckets_[bucket_of(key)].front()); }
  // Returns the next item with the same key, or null.
  T* next_with_same_key(T& item) const { return first_with(index_.key_of(item), index_.links_of(item).next); }

  bool empty() const { return size_ == 0; }

  // After this call, the next add() cannot run out of memory.
  void make_room() {
    if ((size_ + 1) >> bits_ != 0) grow();
  }

  void add(T& item) {
    make_room();
    ++size_;
    append(item);
  }

  void remove(T& item) {
    --size_;
    buckets_[bucket_of(index_.key_of(item))].erase(item, links_of());
  }

 private:
  auto links_of() const {
    return [this](T& item) -> ListLinks<T>& { return index_.links_of(item); };
  }

  std::size_t bucket_of(const auto& key) const { return key.digest() * kGoldenRatio >> (64 - bits_); }

  T* first_with(const auto& key, T* item) const {
    while (item != nullptr && index_.key_of(*item) != key) item = index_.links_of(*item).next;
    return item;
  }

  void append(T& item) { buckets_[bucket_of(index_.key_of(item))].push_back(item, links_of()); }

  STRICTMPI_RARE void grow() {
    const std::vector<IntrusiveList<T>> old =
        std::exchange(buckets_, std::vector<IntrusiveList<T>>(2 * buckets_.size()));
    ++bits_;
    for (const IntrusiveList<T>& bucket : old) {
      for (T* next = bucket.front(); next != nullptr;) append(*std::exchange(next, index_.links_of(*next).next));
    }
  }

  [[no_unique_address]] Index index_;
  int bits_ = 3;
  std::vector<IntrusiveList<T>> buckets_{std::size_t{1} << bits_};
  std::size_t size_ = 0;
};

}  // namespace strictmpi
