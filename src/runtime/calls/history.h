// A ring buffer of the process's last MPI calls and their messages, which reports show as a rank's history. The buffer
// is plain data, so that the crash handler can read it.
#pragma once

#include <algorithm>
#include <array>

#include "runtime/base/types.h"

namespace strictmpi {

struct Function;

// A message that was sent or matched. Sender and receiver both count the program's messages between them, so they agree
// on its number.
struct MessageEnd {
  int peer;
  std::uint32_t number;
  bool is_sent;
};

class CallHistory {
 public:
  static constexpr int kLength = 8;
  static constexpr unsigned kMessagesPerCall = 4;

  struct Entry {
    std::span<const MessageEnd> last_messages() const {
      return {messages.data(), std::min(message_count, kMessagesPerCall)};
    }

    const Function* function;
    Address return_address;
    unsigned message_count;
    std::array<MessageEnd, kMessagesPerCall> messages;
  };

  // A call that is repeated to no effect, as in a polling loop, is listed once.
  void add(const Function& function, Address return_address) {
    ++calls_;
    const Entry& last = *latest_;
    is_repeat_ = last.return_address == return_address && last.function == &function && last.message_count == 0;
    if (unlikely(is_repeat_)) return;
    latest_ = &entries_[added_++ % kLength];
    latest_->function = &function;
    latest_->return_address = return_address;
    latest_->message_count = 0;
  }

  // Attaches the message to the latest call.
  void add(MessageEnd message) { latest_->messages[latest_->message_count++ % kMessagesPerCall] = message; }

  int size() const { return static_cast<int>(std::min<std::uint64_t>(added_, kLength)); }
  const Entry& latest(int age) const { return entries_[(added_ - 1 - age) % kLength]; }
  const Entry& before_latest_call() const { return latest(is_repeat_ ? 0 : 1); }
  std::uint64_t calls() const { return calls_; }

 private:
  std::array<Entry, kLength> entries_{};
  Entry* latest_ = &entries_.back();
  std::uint64_t added_ = 0;
  std::uint64_t calls_ = 0;
  bool is_repeat_ = false;
};

inline constinit CallHistory call_history;

}  // namespace strictmpi
