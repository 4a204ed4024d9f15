// The list of one operation's pending buffers. Most operations have a single buffer, which is stored inline to save an
// allocation. Elements never move, as the interval index requires.
#pragma once

#include "checks/pending/pending_buffer.h"

namespace strictmpi::checks {

// Owns its buffers, and keeps them in the order in which they were added.
class PendingBufferList {
 public:
  struct Position {
    PendingBuffer& operator*() const { return *pending; }
    void operator++() { pending = pending->next; }
    bool operator==(const Position&) const = default;

    PendingBuffer* pending;
  };

  PendingBufferList() {}  // NOLINT(modernize-use-equals-default): that would be deleted, for the union
  PendingBufferList(const PendingBufferList&) = delete;
  ~PendingBufferList() { clear(); }

  Position begin() const { return {front_}; }
  static Position end() { return {nullptr}; }

  // Unlike a loop, this function keeps the work for further buffers out of its caller.
  void for_each(auto visit) {
    if (unlikely(front_ == nullptr)) return;
    visit(first_);
    if (unlikely(first_.next)) for_each_further(visit);
  }

  PendingBuffer& add(const BufferUse& argument, PendingBuffer::Purpose purpose, const Call& call) {
    if (front_ != nullptr) return add_further(argument, purpose, call);
    return *(front_ = back_ = std::construct_at(&first_, argument, purpose, call));
  }

  // For these two functions, the list must not be empty.
  PendingBuffer& first() { return first_; }
  void keep_first_only() {
    if (first_.next != nullptr) delete_further();
  }

  void clear() {
    if (std::exchange(front_, nullptr) == nullptr) return;
    keep_first_only();
    std::destroy_at(&first_);
  }

 private:
  [[gnu::noinline]] PendingBuffer& add_further(const BufferUse& argument, PendingBuffer::Purpose purpose,
                                               const Call& call) {
    back_->next = new PendingBuffer(argument, purpose, call);
    return *(back_ = back_->next);
  }

  [[gnu::noinline]] void for_each_further(auto visit) const {
    for (PendingBuffer* each = first_.next; each != nullptr; each = each->next) visit(*each);
  }

  [[gnu::noinline]] void delete_further() {
    while (first_.next != nullptr) delete std::exchange(first_.next, first_.next->next);
    back_ = &first_;
  }

  PendingBuffer* front_ = nullptr;
  PendingBuffer* back_ = nullptr;
  union {
    PendingBuffer first_;
  };
};

}  // namespace strictmpi::checks
