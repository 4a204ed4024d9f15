// Piggybacks vector clocks on packets. A clock travels in a packet of its own, ahead of the packet that it belongs to,
// and only if it differs from the last clock of its kind sent to that peer. Packets arrive in order, so the receiver
// takes the last clock from a sender as the clock of each packet that follows.
#pragma once

#include "runtime/clocks/logical_thread.h"
#include "runtime/progress/packet.h"

namespace strictmpi {

// kHappensBefore has only the order that every MPI guarantees. kReleases is the clock of buffering/blocking_log.h.
enum class ClockKind : std::uint8_t { kHappensBefore, kReleases };

// The header of a fragmented message that holds the clock's epochs.
struct PiggybackedClock {
  static constexpr PacketType kType = PacketType::kPiggybackedClock;
  ClockKind kind;
};

void send_clock_if_changed(Peer peer, ClockKind kind, const VectorClock& clock);
const VectorClock& last_clock_from(Peer sender, ClockKind kind);

// Attaches `clock` to the packets that are sent to `peer` next.
inline void piggyback_clock(Peer peer, const VectorClock& clock) {
  if (LogicalThread::is_in_use) send_clock_if_changed(peer, ClockKind::kHappensBefore, clock);
}

// Returns the clock that is piggybacked on the packet being dispatched.
inline VectorClock clock_from(Peer sender) {
  return LogicalThread::is_in_use ? last_clock_from(sender, ClockKind::kHappensBefore) : VectorClock();
}

// False until this process has sent or received a clock of releases.
inline bool are_releases_in_use = false;

// The counterparts of the two functions above for releases, which never leave their job.
inline void piggyback_releases(Peer peer, const VectorClock& releases) {
  if (are_releases_in_use || !releases.empty()) send_clock_if_changed(peer, ClockKind::kReleases, releases);
}

inline VectorClock releases_from(Peer sender) {
  return are_releases_in_use ? last_clock_from(sender, ClockKind::kReleases) : VectorClock();
}

void on_packet(Peer sender, const PiggybackedClock& clock, Bytes data);

}  // namespace strictmpi
