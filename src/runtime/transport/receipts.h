// A receipt confirms a packet without a reply. The sender lends one of its flags in shared memory to the packet, and
// the receiver inverts that flag with a plain store. The sender never writes to its flags, so that looking at them does
// not take their cache line from a receiver for longer than it has to.
#pragma once

#include <array>
#include <atomic>
#include <bit>
#include <climits>
#include <cstdint>

#include "runtime/base/tuning.h"

namespace strictmpi {

// The index of a flag, times two, plus the value that the receiver has to store in it.
enum class Receipt : std::uint32_t {};

// One rank's flags, which lie in its slot of the job's shared memory. All zeros is the initial state.
class ReceiptFlags {
 public:
  static constexpr std::size_t kFlagsPerWord = 8;
  static constexpr std::size_t kWords = 32;

  static std::size_t index_of(Receipt receipt) { return static_cast<std::size_t>(receipt) / 2; }

  void give(Receipt receipt) {
    auto* const flags = reinterpret_cast<std::atomic<std::uint8_t>*>(words_.data());
    flags[index_of(receipt)].store(static_cast<std::size_t>(receipt) % 2, std::memory_order_release);
  }

  // Each byte of a word is a flag.
  std::uint64_t word(std::size_t index) const { return words_[index].load(); }

 private:
  static_assert(std::endian::native == std::endian::little);

  std::array<std::atomic<std::uint64_t>, kWords> words_;
};

// The receipts that a sender waits for. Each belongs to an owner, which is the sender's record of the packet.
class ExpectedReceipts {
 public:
  explicit ExpectedReceipts(const ReceiptFlags& flags) : flags_(flags) {}

  bool has_room() const { return expected() < kFlags; }

  Receipt expect(void* owner) {
    const std::size_t index = unlikely(free_count_ > 0) ? free_[--free_count_] : expected();
    if (likely(index == lent())) lent_.store(index + 1, std::memory_order_relaxed);
    owners_[index] = owner;
    const std::size_t last_value = seen(index / kFlagsPerWord) >> index % kFlagsPerWord * CHAR_BIT & 1;
    return static_cast<Receipt>(2 * index + 1 - last_value);
  }

  void* owner_of(Receipt receipt) const { return owners_[ReceiptFlags::index_of(receipt)]; }

  // Frees the flag of a receipt that has been taken, or that the receiver is known not to give.
  void forget(Receipt receipt) {
    free_[free_count_++] = static_cast<std::uint8_t>(ReceiptFlags::index_of(receipt));
    if (expected() > 0) return;
    free_count_ = 0;
    lent_.store(0, std::memory_order_relaxed);
  }

  // Calls `handle` with the owner of each receipt that has arrived since the last call.
  void take(auto handle) {
    for (std::size_t first = 0; first < lent(); first += kFlagsPerWord) {
      const std::uint64_t values = flags_.word(first / kFlagsPerWord);
      std::uint64_t changed = values ^ seen(first / kFlagsPerWord);
      seen_[first / kFlagsPerWord].store(values, std::memory_order_relaxed);
      for (; changed != 0; changed &= changed - 1) handle(owners_[first + std::countr_zero(changed) / CHAR_BIT]);
    }
  }

  // These two functions need no lock.
  bool empty() const { return lent() == 0; }
  bool has_any_arrived() const {
    for (std::size_t word = 0; word * kFlagsPerWord < lent(); ++word) {
      if (flags_.word(word) != seen(word)) return true;
    }
    return false;
  }

 private:
  static constexpr std::size_t kFlagsPerWord = ReceiptFlags::kFlagsPerWord;
  static constexpr std::size_t kFlags = ReceiptFlags::kWords * kFlagsPerWord;

  std::size_t lent() const { return lent_.load(std::memory_order_relaxed); }
  std::size_t expected() const { return lent() - free_count_; }
  std::uint64_t seen(std::size_t word) const { return seen_[word].load(std::memory_order_relaxed); }

  const ReceiptFlags& flags_;
  // The flags below this index are in use or in `free_`. Only those have to be looked at.
  std::atomic<std::size_t> lent_ = 0;
  std::size_t free_count_ = 0;
  std::array<std::uint8_t, kFlags> free_{};
  // The values of the flags at the last take().
  std::array<std::atomic<std::uint64_t>, ReceiptFlags::kWords> seen_{};
  std::array<void*, kFlags> owners_{};
};

}  // namespace strictmpi
