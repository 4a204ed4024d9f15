// The lock-free ring buffer through which a rank receives all packets from its host. The inbox lies in the rank's slot
// of the job's shared memory, and waking the reader or a blocked writer is left to the transport.
#pragma once

#include <atomic>
#include <cstdint>
#include <optional>

#include "runtime/base/tuning.h"
#include "runtime/transport/transport.h"

namespace strictmpi {

inline constexpr std::size_t kCacheLine = 64;

// A queue of packets in shared memory, with many writers and one reader. All zeros is an empty queue.
//
// Positions count bytes and never wrap. A packet is published by writing its position, scrambled with a random salt, in
// front of it. Old data cannot pass for that, so the reader need not clear what it has read.
class Inbox {
 public:
  using Position = std::uint64_t;
  static constexpr Position kCapacity = 256 << 10;

  // `known_head` is the writer's cached copy of the reader's position, which saves reading a contended cache line.
  std::optional<Position> claim(Count bytes, Position& known_head) {
    Position start = tail_.load(std::memory_order_relaxed);
    do {
      if (start + footprint(bytes) > known_head + kCapacity) {
        known_head = head();
        if (start + footprint(bytes) > known_head + kCapacity) return std::nullopt;
      }
    } while (!tail_.compare_exchange_weak(start, start + footprint(bytes)));
    // The lines of a long packet are fetched together, and so is one for the packets after it.
    for (Position line = 2 * kCacheLine; line <= footprint(bytes) + kCacheLine; line += kCacheLine)
      prepare_for_writing(start + line, known_head);
    return start;
  }

  // A reader that polls has the next packet's cache line, which takes longer to fetch than a packet takes to make.
  void prefetch_room(Position known_head) { prepare_for_writing(tail_.load(std::memory_order_relaxed), known_head); }

  std::byte* payload(Position position) { return ring_ + position % kCapacity + sizeof(Frame); }

  void publish(Position position, Count bytes, std::uint64_t salt) {
    frame(position).bytes = static_cast<std::int32_t>(bytes);
    frame(position).seal.store(position ^ salt, std::memory_order_release);
  }

  bool has_packet(std::uint64_t salt) {
    const Position position = head_.load(std::memory_order_relaxed);
    return frame(position).seal.load() == (position ^ salt);
  }

  // A packet that has been claimed counts, published or not.
  bool is_empty() const { return tail() == head(); }

  Bytes front() {
    const Position position = head_.load(std::memory_order_relaxed);
    return {payload(position), static_cast<std::size_t>(frame(position).bytes)};
  }

  // Asks for the cache line of a packet that is likely to follow soon, and at first also for the lines up to that.
  void read_ahead(bool is_first) {
    constexpr Position kLines = 4;
    const Position head = head_.load(std::memory_order_relaxed);
    auto prefetch = [&](Position line) { __builtin_prefetch(&ring_[(head + line * kCacheLine) % kCapacity]); };
    for (Position line = 1; unlikely(is_first) && line < kLines; ++line) prefetch(line);
    prefetch(kLines);
  }

  void pop() {
    const Position position = head_.load(std::memory_order_relaxed);
    const Position next = position + footprint(frame(position).bytes);
    // A reader must notice a writer that has found the inbox full before it has emptied it, and a fence now and
    // then is enough for that.
    head_.store(next, std::memory_order_release);
    if (unlikely(next / kFenceBytes != position / kFenceBytes)) std::atomic_thread_fence(std::memory_order_seq_cst);
  }

  Position head() const { return head_.load(); }
  Position tail() const { return tail_.load(); }

 private:
  static constexpr Position kFenceBytes = kCapacity / 16;

  struct Frame {
    std::atomic<std::uint64_t> seal;
    std::int32_t bytes;
  };

  static Position footprint(Count bytes) { return (bytes + sizeof(Frame) + kCacheLine - 1) / kCacheLine * kCacheLine; }

  // The cache line is in the reader's cache from the last lap, and the next packets should not have to wait for it.
  void prepare_for_writing(Position position, Position known_head) {
    if (position >= known_head + kCapacity) return;
#if defined(__x86_64__)
    asm("prefetchw %0" : : "m"(ring_[position % kCapacity]));
#else
    __builtin_prefetch(&ring_[position % kCapacity], 1);
#endif
  }

  Frame& frame(Position position) {
    return *reinterpret_cast<Frame*>(ring_ + position % kCapacity);
  }

  alignas(kCacheLine) std::atomic<Position> tail_;
  alignas(kCacheLine) std::atomic<Position> head_;
  // A packet that starts near the end runs on into the spare room, so that it is never split.
  alignas(kCacheLine) std::byte ring_[kCapacity + kMaxPacketBytes + kCacheLine];
};

}  // namespace strictmpi
