// The consistency round, with which every collective begins. The round is the same for all collectives, so ranks that
// call different ones still reach each other. The ranks add up fingerprints of their arguments, so none gets further
// before all have started. A sum of zero means that they agree. Otherwise all send mismatch details to the first rank,
// which checks them and sends back a verdict. The round advances in packet handlers, on any thread that makes progress.
//
// The ranks add by recursive doubling (butterfly.h). Where they share cores, each step would cost each rank a turn on a
// core, so there the first rank collects all the fingerprints instead.
//
// A small payload can be piggybacked. Payloads are combined with the collective's predefined operation; without an
// operation, the payload spreads from the rank that has one. A broadcast's description follows its payload.
#pragma once

#include "runtime/collectives/butterfly.h"
#include "runtime/collectives/protocol.h"
#include "runtime/collectives/round_sum.h"
#include "runtime/objects/observer.h"

namespace strictmpi {

class ConsistencyRound {
 public:
  static constexpr Count kMaxPayloadBytes = 512;

  ConsistencyRound(const ConsistencyRound&) = delete;
  virtual ~ConsistencyRound() = default;

  const CollectiveArguments& arguments() const { return arguments_; }
  const CollectiveId& id() const { return id_; }

  void take_round_message(Peer sender, const RoundMessage& round_message, Bytes payload, const RoundClocks& clocks);
  void take_details(int rank, std::string details);
  void take_verdict(Peer sender, const RoundVerdict& round_verdict, std::string message);

  ListLinks<ConsistencyRound> links;

 protected:
  explicit ConsistencyRound(CollectiveArguments&& arguments);

  Count number() const { return id_.number; }
  void begin_consistency_round(const Call& call, const Buffer& payload);
  // Returns, once the round has ended, the clock of the other ranks' events that the standard guarantees to happen
  // before this rank's completion.
  VectorClock others_clock() const;
  // Logs a round that has ended for the replay without buffering. Returns its dependency, or null if it has none.
  Ref<Dependency> log_round(Count started_at);
  bool has_releases() const { return !sum_.clocks.releases.empty(); }
  // Each round ends with a call of exactly one of these two functions.
  virtual void agreed(Bytes payload) = 0;
  virtual void disagreed(Verdict verdict) = 0;

 private:
  Peer peer(int rank) const { return arguments_.comm.whole()[rank]; }
  void append_description();
  void send_round_message(int rank) const;
  void await_round_message(int rank);
  void next_round();
  void begin_collecting();
  void finish_collecting();
  void conclude();
  void send_mismatch_details() const;

  const CollectiveArguments arguments_;
  CollectiveId id_;
  const Butterfly butterfly_;
  const Call* call_ = nullptr;
  // The next round of the butterfly.
  int round_ = 0;
  // The rank whose RoundMessage is needed next, or kAnySource while this rank collects from all.
  int awaited_rank_ = kProcNull;
  // The awaited RoundMessage holds the sum over all ranks.
  bool awaits_result_ = false;
  int messages_missing_ = 0;
  // The fingerprint of an earlier run.
  std::optional<std::uint64_t> fingerprint_;
  RoundSum sum_;
  VectorClock own_releases_;
  std::vector<std::string> all_details_;
  int details_count_ = 0;
};

}  // namespace strictmpi
