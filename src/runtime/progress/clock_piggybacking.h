// Piggybacks vector clocks on packets. A clock travels in a packet of its own, ahead of the packet that it belongs to,
// and only if it differs from the last clock of its kind sent to that peer. Packets arrive in order, so the receiver
// takes the last clock from a sender as the clock of each packet that follows.
#pragma once

#include "runtime/base/per_peer.h"
#include "runtime/clocks/logical_thread.h"
#include "runtime/progress/packet.h"
#include "runtime/state/job.h"

namespace strictmpi {

// kHappensBefore has only the order that every MPI guarantees. kReleases is the clock of buffering/blocking_log.h.
enum class ClockKind : std::uint8_t { kHappensBefore, kReleases };

// The header of a fragmented message that holds the clock's epochs.
struct PiggybackedClock {
  static constexpr PacketType kType = PacketType::kPiggybackedClock;
  ClockKind kind;
};

// The last clocks of each kind that have been exchanged with one peer.
struct LastClocks {
  struct OfKind {
    VectorClock sent;
    VectorClock received;
  };

  OfKind& operator[](ClockKind kind) { return kind == ClockKind::kReleases ? releases : happens_before; }

  OfKind happens_before;
  OfKind releases;
};

// The result is valid until the next call.
inline LastClocks& last_clocks(Peer peer) {
  struct All {
    PerPeer<LastClocks> by_peer{job().self.job};
  };
  return singleton<All>().by_peer[peer];
}

void send_clock(Peer peer, ClockKind kind, const VectorClock& clock);

// Attaches `clock` to the packets that are sent to `peer` next.
inline void piggyback_clock(Peer peer, const VectorClock& clock) {
  if (LogicalThread::is_in_use && unlikely(!last_clocks(peer).happens_before.sent.is_copy_of(clock)))
    send_clock(peer, ClockKind::kHappensBefore, clock);
}

// Returns the clock that is piggybacked on the packet being dispatched.
inline VectorClock clock_from(Peer sender) {
  return last_clocks(sender).happens_before.received;
}

// False until this process has sent or received a clock of releases.
inline bool are_releases_in_use = false;

// The counterparts of the two functions above for releases, which never leave their job.
inline void piggyback_releases(Peer peer, const VectorClock& releases) {
  if (likely(!are_releases_in_use) && likely(releases.empty())) return;
  if (unlikely(!last_clocks(peer).releases.sent.is_copy_of(releases))) send_clock(peer, ClockKind::kReleases, releases);
}

inline VectorClock releases_from(Peer sender) {
  return last_clocks(sender).releases.received;
}

void on_packet(Peer sender, const PiggybackedClock& clock, Bytes data);

}  // namespace strictmpi
