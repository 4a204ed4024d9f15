#pragma once

#include "runtime/collectives/butterfly.h"
#include "runtime/collectives/protocol.h"
#include "runtime/collectives/tally.h"
#include "runtime/objects/observer.h"

namespace strictmpi {

// How every collective begins, whichever it is, so that different ones still meet: the ranks add up their
// fingerprints, and so none gets further before all have started it. It runs wherever packets are taken.
//
// They add them in a butterfly. But where ranks share cores, each round costs each of them a turn on one, so there the
// first rank collects them all.
//
// A little data can travel along. It is combined with the terms' predefined operation, or without one, spreads from
// the rank that has it.
class Agreement {
 public:
  static constexpr Count kMaxCargoBytes = 512;

  Agreement(const Agreement&) = delete;
  virtual ~Agreement() = default;

  const Terms& terms() const { return terms_; }
  const Meeting& meeting() const { return meeting_; }

  void take_ballot(Peer sender, const Ballot& ballot, Bytes cargo, const VectorClock& past);
  void take_testimony(int rank, std::string testimony);
  void take_ruling(Peer judge, const Ruling& ruling, std::string message);

  ListLinks<Agreement> links;

 protected:
  explicit Agreement(Terms&& terms);

  Count number() const { return meeting_.number; }
  void begin_agreement(const Call& call, const Buffer& cargo);
  // Once they have agreed: what the ranks had done before, as far as the standard orders this rank after them.
  VectorClock others_past() const;
  // Exactly one of these follows.
  virtual void agreed(Bytes cargo) = 0;
  virtual void disagreed(Verdict verdict) = 0;

 private:
  Peer peer(int rank) const { return terms_.comm.whole()[rank]; }
  void send_ballot(int rank) const;
  void await_ballot(int rank);
  void next_round();
  void begin_collecting();
  void finish_collecting();
  void conclude();
  void testify() const;

  const Terms terms_;
  Meeting meeting_;
  const Butterfly butterfly_;
  const Call* call_ = nullptr;
  int round_ = 0;
  // With kAnySource, this rank collects.
  int awaited_rank_ = kProcNull;
  // The ballot that it awaits has the sum of all.
  bool awaits_result_ = false;
  int ballots_missing_ = 0;
  Tally tally_;
  std::vector<std::string> testimonies_;
  int testimony_count_ = 0;
};

}  // namespace strictmpi
