#pragma once

#include <cstdint>
#include <functional>
#include <span>

#include "runtime/base/types.h"

namespace strictmpi {

inline constexpr Count kMaxPacketBytes = 24 << 10;

// A stretch of a peer's memory, and where to put a copy of it.
struct RemoteRead {
  Address remote;
  void* local;
  Count bytes;
};

using Ticket = std::uint64_t;

enum class Presence {
  // It uses MPI, or has yet to begin.
  kActive,
  kFinalized,
  // It has finalized and exited, or there never was such a process.
  kGone,
  // It has ended without finalizing.
  kDead,
};

enum class Nudging {
  // A nudge takes the core from a peer that computes, which is a waste if it has nothing to answer.
  kThoseThatAnswer,
  kAll,
};

// Carries packets between processes, in order for each pair, and wakes the threads that wait for them.
// The library's lock is held, except where a function says otherwise.
class Transport {
 public:
  // Counts wake-ups. A waiter notes it before looking for work, so that it misses none.
  using Bell = std::uint32_t;

  virtual ~Transport() = default;

  // Room for a packet, which commit() then sends. Null if the peer has none; this process is woken when it has.
  virtual std::byte* reserve(Peer peer, Count bytes) = 0;
  virtual void commit() = 0;
  // Committed packets may wait for others to travel with, until this is called.
  virtual void push() {}
  // Instead of that: they may wait a moment more, for an answer of the program's, or until the next peek().
  virtual void push_with_answer() {}
  // Whether a peer that hears from us by way of others will find all our packets there before that.
  virtual bool has_delivered_all() { return true; }

  // The next packet, which stays until consume(). Empty if there is none.
  virtual Bytes peek() = 0;
  virtual void consume() = 0;

  // Copies straight from the peer, in the order given. It may fail for any reason, and packets then serve instead.
  virtual bool read(Peer peer, std::span<const RemoteRead> reads) = 0;

  // Where that cannot work, the peer may be able to send a bulk straight to `room`, with the ticket. 0 if not.
  virtual Ticket expect_bulk(Peer /*peer*/, std::span<std::byte> /*room*/) { return 0; }
  // It is called until it is true, as reserve() is. Later packets arrive after the bulk.
  virtual bool send_bulk(Peer /*peer*/, Ticket /*ticket*/, Bytes /*bytes*/) { return false; }

  // Wakes the service threads of peers that have not yet taken our packets. False if all have been taken.
  virtual bool nudge_slow_peers(Nudging whom) = 0;
  // Tells peers whether the service thread has lately had anything to answer.
  virtual void set_answering(bool is_answering) = 0;
  // Tells peers whether one of the program's threads is waiting for packets, which spares the service thread.
  virtual void set_attending(bool is_attending) = 0;

  virtual Presence presence(Peer peer) = 0;
  // Lets go of what it takes to reach the jobs for which `is_needed` is false. A later packet gets it back.
  virtual void forget_jobs(const std::function<bool(JobId)>& is_needed) = 0;

  // The rest need no lock.
  virtual Bell bell() const = 0;
  virtual void ring() = 0;
  virtual bool has_news(Bell since) = 0;
  // Whether that is a system call. A waiter then loses little by yielding between looks.
  virtual bool is_looking_costly() const { return false; }
  virtual void sleep(Bell since, Clock::duration at_most) = 0;
  // For the service thread: sleeps until there has been a nudge since the last return.
  virtual void await_nudge() = 0;
  virtual void nudge_self() = 0;
};

}  // namespace strictmpi
