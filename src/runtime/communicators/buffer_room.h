// Accounts for the room in an attached buffer of a fixed size. On some MPI, a message occupies the buffer until it has
// been received. So here it does until its reception happens before the next buffered send, however early it really
// was.
//
// Each message carries an epoch that its sender does not know, and learns only from the receiver. Since the epochs are
// in one lane, the reception of a message also frees the earlier ones, which can only hide an overflow.
#pragma once

#include <deque>
#include <optional>

#include "runtime/clocks/vector_clock.h"

namespace strictmpi {

class BufferRoom {
 public:
  BufferRoom(Count size, Count overhead) : size_(size), overhead_(overhead) {}

  // Reports an overflow, and throws if the message would not even fit into the empty buffer.
  void check_room_for(Count bytes);
  // Returns the epoch for the message to carry.
  ClockEpoch occupy(Count bytes);
  void vacate(ClockEpoch reception);
  void vacate_all();
  // Whether more than the buffer's size may be in flight.
  bool is_exceeded() const { return is_exceeded_; }

 private:
  struct Occupant {
    Count bytes;
    ClockEpoch reception;
    VectorClock senders_clock;
    // Where the standard's model of a circular queue puts the message.
    Count offset;
  };

  Count used_with(Count overhead) const { return data_bytes_ + std::ssize(occupants_) * overhead; }
  bool has_room(Count bytes, Count overhead) const { return bytes <= size_ - used_with(overhead) - overhead; }
  // Returns the offset of the next free piece of the queue that has room for a message.
  std::optional<Count> place_in_queue(Count bytes) const;
  void vacate_oldest();

  const Count size_;
  const Count overhead_;
  std::deque<Occupant> occupants_;
  Count data_bytes_ = 0;
  bool is_exceeded_ = false;
  // Cleared once a message has had no place in the queue, after which the offsets mean nothing.
  bool follows_queue_ = true;
};

}  // namespace strictmpi
