// The causal order of a run's events (runtime/protocol/trace.h), from which alternatives.h works out what else each
// choice could have been.
//
// The order is the least that the standard guarantees. A standard send does not wait for its receive, and a match is a
// node of its own, which comes before the thread's later calls only once they have observed it. Nodes are numbered in
// the order of the trace, so each comes after its causes. An edge that is missing can only lead to a plan that turns
// out to be impossible.
#pragma once

#include <absl/container/flat_hash_map.h>
#include <absl/container/inlined_vector.h>

#include <limits>
#include <map>

#include "runtime/protocol/trace.h"

namespace strictmpi::exploration {

using protocol::TraceEvent;

using Node = int;
// Stands for an event that has not happened, and so comes after everything.
inline constexpr Node kMissing = std::numeric_limits<Node>::max();
inline constexpr int kNone = -1;

// The kinds of edge, as bits of a set.
enum EdgeKinds : std::uint8_t {
  kCertainEdges = 1,
  // These edges exist only while collectives wait for all ranks.
  kSynchronizationEdges = 2,
  // These edges join the accesses to a target in the order in which they have come, whether they conflict or not.
  kArrivalEdges = 4,
};

struct Cause {
  Node node;
  EdgeKinds kind = kCertainEdges;
};
using Causes = absl::InlinedVector<Cause, 2>;

// Where messages go to, and what they are matched by.
struct MessageKey {
  int destination;
  std::uint64_t context;
  int source;
  int tag;

  friend bool operator==(const MessageKey&, const MessageKey&) = default;
  template <class Hash>
  friend Hash AbslHashValue(Hash hash, const MessageKey& address) {
    return Hash::combine(std::move(hash), address.destination, address.context, address.source, address.tag);
  }
};

struct Message {
  MessageKey address;
  int sender;
  Node sent;
  int operation;
  bool is_synchronous;
  bool is_cancelled = false;
  int receive = kNone;
};

// A receive or a probe.
struct Receive {
  MessageKey wanted;
  Node posted;
  bool takes_message;
  // How many collectives the rank had completed.
  int phase;
  // The match, or the cancellation.
  Node ended = kMissing;
  int message = kNone;
};

struct Operation {
  // What its completion comes after.
  Causes enablers = {};
  int message = kNone;
  int receive = kNone;
  Node cancelled = kMissing;
  bool is_collective = false;
  // The call that has observed its completion.
  Node completed = kMissing;
};

// A lock or an atomic access.
struct Access {
  TraceEvent issue;
  Node issued;
  StackId site;
  Node applied = kMissing;
};

struct Candidate {
  int operation;
  int index;
  // The program knows whether the operation is complete.
  bool is_known;
};

// One entry of a rank's log of choices, or for MPI_Waitsome several.
struct ChoiceEvent {
  int rank;
  Count first_choice;
  int choices;
  StackId site;
  Node node;
  int operation;
  // The index of the event that `node` stands for.
  int event;
  // A range of EventGraph::candidates.
  int candidates_begin = 0;
  int candidates_end = 0;
  int access = kNone;
};

struct EventGraph {
  explicit EventGraph(std::span<const TraceEvent> events);

  Node size() const { return static_cast<Node>(rank_of.size()); }
  std::span<const Cause> causes_of(Node node) const {
    return std::span(causes).subspan(first_cause[node], first_cause[node + 1] - first_cause[node]);
  }
  // Returns the last receive with exactly this pattern that was posted before the node, or null.
  const Receive* receive_before(const MessageKey& pattern, Node node) const;

  // The rank that makes each node's call, or kNone for a node that is no call.
  std::vector<int> rank_of;
  int ranks = 0;
  std::vector<Cause> causes;
  std::vector<int> first_cause = {0};

  std::vector<Operation> operations;
  std::vector<Message> messages;
  std::vector<Receive> receives;
  std::vector<Access> accesses;
  std::vector<Candidate> candidates;
  std::vector<ChoiceEvent> choices;

  // The messages from one source with one tag or with any, in order, except for cancelled ones.
  struct Queue {
    std::vector<int> messages;
    // For each message, the last posting among the receives that have taken it and those before it.
    std::vector<Node> taken_by;
    std::size_t first_unmatched = 0;
  };
  absl::flat_hash_map<MessageKey, Queue> queues;
  // The sources of the messages to an address whose source is kAnySource.
  absl::flat_hash_map<MessageKey, std::vector<int>> sources;
  absl::flat_hash_map<MessageKey, std::vector<int>> receives_by_pattern;
  // For each window's target, each origin's accesses in order.
  absl::flat_hash_map<std::uint64_t, std::map<int, std::vector<int>>> accesses_by_target;

  bool has_standard_sends = false;
  bool has_collectives_that_may_leave_early = false;
  // The rank and the site of each collective that has left early.
  std::vector<std::pair<int, StackId>> early_collectives;
};

}  // namespace strictmpi::exploration
