// The interface through which the engine exchanges packets with other processes. shared_memory.h implements it within a
// host, and cluster.h between hosts.
#pragma once

#include <cstdint>
#include <functional>
#include <span>

#include "runtime/base/types.h"
#include "runtime/transport/receipts.h"

namespace strictmpi {

inline constexpr Count kMaxPacketBytes = 24 << 10;

// A range of a peer's memory, and where to put a copy of it.
struct RemoteRead {
  Address remote;
  void* local;
  Count bytes;
};

// Matches a bulk transfer's send with its receive.
using Ticket = std::uint64_t;

enum class Presence {
  // The process uses MPI, or has yet to initialize it.
  kActive,
  kFinalized,
  // The process has finalized and exited, or never existed.
  kGone,
  // The process has ended without finalizing.
  kDead,
};

enum class WakeUpScope {
  // Only peers whose service threads have recently had something to answer. A wake-up takes the core from a peer that
  // computes, which is a waste otherwise.
  kResponsivePeers,
  kAll,
};

// Carries packets between processes, in order for each pair, and wakes the threads that wait for them. Callers hold the
// library's lock, except where a comment says otherwise.
class Transport {
 public:
  // A count of wake-ups. A waiting thread reads the count before it looks for work, so that it misses none.
  using Doorbell = std::uint32_t;

  virtual ~Transport() = default;

  // Returns room for a packet, which commit() then sends. Returns null if the peer has no room; this process is woken
  // once it has.
  virtual std::byte* reserve(Peer peer, Count bytes) = 0;
  virtual void commit() = 0;
  // Says that a packet is about to be sent, so that the processor can fetch its room meanwhile.
  virtual void prefetch_room(Peer /*peer*/) {}
  // Sends committed packets, which may be held back until this call so that they travel together.
  virtual void push() {}
  // Like push(), but the packets may wait a little longer, to be piggybacked on the program's answer, or until the next
  // peek().
  virtual void push_with_answer() {}
  // Whether all our packets have been delivered, so that nothing which reaches a peer by way of other processes can
  // overtake them.
  virtual bool has_delivered_all() { return true; }

  // Returns the next packet, which stays valid until consume(), or an empty span if there is none.
  virtual Bytes peek() = 0;
  virtual void consume() = 0;

  // Copies straight from the peer's memory, in the order given. The copy may fail for any reason, and the data must
  // then travel in packets.
  virtual bool read(Peer peer, std::span<const RemoteRead> reads) = 0;

  // Where read() cannot work, the peer may be able to send a bulk transfer straight to `buffer`. Returns the ticket
  // that the peer needs, or 0 if that is not possible.
  virtual Ticket expect_bulk(Peer /*peer*/, std::span<std::byte> /*buffer*/) { return 0; }
  // The caller retries until this function returns true, as with reserve(). Later packets arrive after the bulk
  // transfer.
  virtual bool send_bulk(Peer /*peer*/, Ticket /*ticket*/, Bytes /*bytes*/) { return false; }

  // Whether the peer is of this job and on this host.
  virtual bool shares_memory_with(Peer peer) const = 0;
  // Receipts (receipts.h) work only between such peers. A receipt can overtake packets that its giver has sent earlier,
  // but no later packet overtakes it.
  virtual void give_receipt(Peer sender, Receipt receipt) = 0;
  virtual ExpectedReceipts& expected_receipts() = 0;

  // Wakes the service threads of peers that have not yet consumed our packets. Returns false if all have been consumed.
  virtual bool wake_slow_peers(WakeUpScope scope) = 0;
  // Publishes whether the service thread has recently had anything to answer.
  virtual void set_answering(bool is_answering) = 0;
  // Publishes whether one of the program's threads is polling for packets, in which case peers do not wake the service
  // thread.
  virtual void set_polling(bool is_polling) = 0;

  virtual Presence presence(Peer peer) = 0;
  // Releases the connections to the jobs for which `is_needed` is false. A later packet reopens a connection.
  virtual void forget_jobs(const std::function<bool(JobId)>& is_needed) = 0;

  // The remaining functions need no lock.
  virtual Doorbell doorbell() const = 0;
  virtual void ring() = 0;
  // Whether a packet or receipt has arrived, or the doorbell has been rung since it had the value `since`.
  virtual bool has_activity(Doorbell since) = 0;
  // Whether has_activity() makes a system call. A waiting thread then loses little by yielding between polls.
  virtual bool is_polling_costly() const { return false; }
  virtual void sleep(Doorbell since, Clock::duration at_most) = 0;
  // Puts the service thread to sleep, unless there has been a wake-up since this function last returned.
  virtual void await_wake_up() = 0;
  virtual void wake_service_thread() = 0;
};

}  // namespace strictmpi
