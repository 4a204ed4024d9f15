// The matching queues of this process, which receives (receive.cpp) and probes (probe.cpp) share.
//
// The scheduler can restrict a receive to one source. Messages from other sources then count as still on their way:
// they wait in the queue of unexpected messages, and neither a later receive nor a later message may overtake them.
#pragma once

#include <absl/container/fixed_array.h>

#include <algorithm>
#include <memory>

#include "runtime/base/no_destructor.h"
#include "runtime/buffering/blocking_log.h"
#include "runtime/p2p/protocol.h"
#include "runtime/p2p/route.h"
#include "runtime/progress/clock_piggybacking.h"
#include "runtime/progress/wait_for_edge.h"

namespace strictmpi {

// A message that has arrived, and has no receive yet.
struct UnexpectedMessage : UnexpectedEntry, Pooled {
  UnexpectedMessage(Peer sender, const Envelope& envelope, Count bytes, std::optional<MessageEnd> end, Bytes data)
      : sender(sender),
        envelope(envelope),
        bytes(bytes),
        end(end),
        data(data.size()),
        senders_clock(clock_from(sender)),
        senders_releases(releases_from(sender)) {
    key = envelope.key;
    // Abseil's constructors and std::ranges::copy would copy byte by byte.
    std::copy_n(data.data(), data.size(), this->data.data());
  }

  Peer sender;
  Envelope envelope;
  Count bytes;
  std::optional<MessageEnd> end;
  // The data of an eager message, or the DataLocation of a rendezvous message.
  absl::FixedArray<std::byte, 64> data;
  VectorClock senders_clock;
  VectorClock senders_releases;
  bool was_probed = false;
  // The message did find a posted receive, and was queued only for the scheduler.
  bool was_delayed = false;
  // For a matched probe's message, Queues::wildcards at that probe.
  Count wildcards_before = 0;
};

struct Queues : ConstructedAtLoad {
  std::unique_ptr<UnexpectedMessage> take(UnexpectedEntry& entry) {
    unexpected.remove(entry);
    return std::unique_ptr<UnexpectedMessage>(static_cast<UnexpectedMessage*>(&entry));
  }

  // Returns the message that a new receive or probe would find, or null.
  UnexpectedMessage* find(const MatchKey& wanted) {
    UnexpectedEntry* found = unexpected.find(wanted);
    return static_cast<UnexpectedMessage*>(found != nullptr && has_delayed ? find_among_delayed(wanted) : found);
  }

  // Returns the receive that may take the message now, or null. The message need not be in the queue yet.
  PostedEntry* receive_for(const Envelope& envelope, const UnexpectedEntry* queued);

  PostedReceives posted;
  // The queue of unexpected messages, which owns its entries.
  UnexpectedMessages unexpected;
  // Set once a receive has been restricted or a message withheld, so that the queues can hold a pair that matches.
  bool has_delayed = false;
  // The number of receives with MPI_ANY_SOURCE that have been posted.
  Count wildcards = 0;

 private:
  UnexpectedEntry* find_among_delayed(const MatchKey& wanted);
  bool is_next_from_its_source(const MatchKey& message, const UnexpectedEntry* queued, int wanted_tag);
};

inline Queues& queues() {
  return singleton<Queues>();
}

inline MatchKey key_of(const Route& route) {
  return {route.context(), route.rank, route.tag};
}

inline bool has_wildcard_source(const MatchKey& key) {
  return key.source == kAnySource && is_programs(channel_of(key.context));
}

// The signature of a receive's or probe's ChoicePoint.
std::uint32_t signature_of(const Comm& comm, const MatchKey& wanted);

WaitForEdge edge_for(const Comm& comm, const MatchKey& key, const Call* started);

// Returns the dependency of a receive or probe for `wanted`, started at `position`, on a message that comes after
// releases.
STRICTMPI_RARE Ref<Dependency> depend_on_message(Peer sender, const MatchKey& message, const VectorClock& releases,
                                                 const MatchKey& wanted, Count position, Site site);

}  // namespace strictmpi
