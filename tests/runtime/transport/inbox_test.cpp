// Tests the inbox with concurrent writers, and when it is full.

#include "runtime/transport/inbox.h"

#include <gtest/gtest.h>

#include <algorithm>
#include <memory>
#include <thread>

namespace strictmpi {
namespace {

constexpr std::uint64_t kSalt = 0x8123456789abcdef;
constexpr int kWriters = 3;
constexpr int kPackets = 2000;

Count size_of_packet(int number) {
  return 2 + Count{number} * 7919 % (kMaxPacketBytes - 1);
}

void write_packets(Inbox& inbox, int writer) {
  Inbox::Position known_head = 0;
  for (int number = 0; number < kPackets; ++number) {
    std::optional<Inbox::Position> position;
    while (!(position = inbox.claim(size_of_packet(number), known_head))) std::this_thread::yield();
    std::byte* payload = inbox.payload(*position);
    std::fill_n(payload, size_of_packet(number), static_cast<std::byte>(number));
    payload[0] = static_cast<std::byte>(writer);
    inbox.publish(*position, size_of_packet(number), kSalt);
  }
}

TEST(Inbox, DeliversEachWritersPacketsWholeAndInOrder) {
  const auto inbox = std::make_unique<Inbox>();
  std::vector<std::jthread> writers;
  writers.reserve(kWriters);
  for (int writer = 0; writer < kWriters; ++writer) writers.emplace_back(write_packets, std::ref(*inbox), writer);

  std::array<int, kWriters> received{};
  for (int total = 0; total < kWriters * kPackets; ++total) {
    while (!inbox->has_packet(kSalt)) std::this_thread::yield();
    const Bytes packet = inbox->front();
    const int number = received.at(static_cast<std::size_t>(packet[0]))++;
    EXPECT_EQ(std::ssize(packet), size_of_packet(number));
    EXPECT_EQ(packet[1], static_cast<std::byte>(number));
    EXPECT_EQ(packet.back(), static_cast<std::byte>(number));
    inbox->pop();
  }
  EXPECT_FALSE(inbox->has_packet(kSalt));
}

TEST(Inbox, HasRoomAgainOnceAPacketIsTaken) {
  const auto inbox = std::make_unique<Inbox>();
  Inbox::Position known_head = 0;
  while (const auto position = inbox->claim(1000, known_head)) inbox->publish(*position, 1000, kSalt);
  EXPECT_LE(inbox->tail(), Inbox::kCapacity);
  inbox->pop();
  EXPECT_TRUE(inbox->claim(1000, known_head));
}

}  // namespace
}  // namespace strictmpi
