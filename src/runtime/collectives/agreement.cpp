#include "runtime/collectives/agreement.h"

#include "generated/catalogue.h"
#include "runtime/base/intrusive_table.h"
#include "runtime/job/job.h"
#include "runtime/ordering/carriage.h"
#include "runtime/progress/letters.h"

namespace strictmpi {
namespace {

struct EarlyBallot : Pooled {
  Peer sender;
  Ballot ballot;
  Tally tally;
  ListLinks<EarlyBallot> links = {};
};

// A rank hears from each other rank at most once in a meeting.
struct Voter {
  friend bool operator==(Voter, Voter) = default;
  std::uint64_t digest() const { return meeting.digest() + (std::uint64_t{peer.index} << 40); }

  Meeting meeting;
  Peer peer;
};

struct ByMeeting {
  static const Meeting& key_of(const Agreement& agreement) { return agreement.meeting(); }
  static ListLinks<Agreement>& links_of(Agreement& agreement) { return agreement.links; }
};

struct ByVoter {
  static Voter key_of(const EarlyBallot& early) { return {early.ballot.meeting, early.sender}; }
  static ListLinks<EarlyBallot>& links_of(EarlyBallot& early) { return early.links; }
};

struct Agreements {
  IntrusiveTable<Agreement, ByMeeting> running;
  // Owns them.
  IntrusiveTable<EarlyBallot, ByVoter> early;
};

void keep_for_later(Peer sender, const Ballot& ballot, Bytes cargo, const VectorClock& past) {
  immortal<Agreements>().early.add(
      *new EarlyBallot{{}, sender, ballot, {ballot.balance, {cargo.begin(), cargo.end()}, past}});
}

// Null if it has yet to come.
std::unique_ptr<EarlyBallot> take_early_ballot(Voter voter) {
  EarlyBallot* early = immortal<Agreements>().early.find(voter);
  if (early != nullptr) immortal<Agreements>().early.remove(*early);
  return std::unique_ptr<EarlyBallot>(early);
}

}  // namespace

Agreement::Agreement(Terms&& terms)
    : terms_(std::move(terms)),
      meeting_{terms_.comm.context, terms_.comm.next_collective()},
      butterfly_(terms_.rank(), terms_.size()) {}

void Agreement::begin_agreement(const Call& call, const Buffer& cargo) {
  call_ = &call;
  meeting_.number = terms_.comm.number_collective();
  tally_.balance = observer().collective_started(terms_, call);
  tally_.cargo.resize(cargo.bytes());
  cargo.pack(0, cargo.bytes(), tally_.cargo.data());
  // Nobody waits for a rank that only listens to a root.
  const bool only_listens =
      terms_.root != terms_.rank() && terms_.root >= 0 && terms_.essential == RankRange::only(terms_.root);
  tally_.past = only_listens ? VectorClock() : share_past();
  round_ = 0;
  immortal<Agreements>().running.add(*this);

  const bool has_collector = terms_.comm.is_crowded();
  if (has_collector && terms_.rank() == 0) return begin_collecting();
  const int first_partner = has_collector ? 0 : butterfly_.companion();
  awaits_result_ = has_collector || butterfly_.sits_out();
  if (first_partner == kProcNull) return next_round();
  if (awaits_result_) send_ballot(first_partner);
  await_ballot(first_partner);
}

VectorClock Agreement::others_past() const {
  const bool waits_for_nobody = terms_.essential && terms_.essential->begin == terms_.essential->end;
  return waits_for_nobody ? VectorClock() : tally_.past;
}

[[gnu::noinline]] STRICTMPI_HOT void Agreement::send_ballot(int rank) const {
  const Count bytes = std::ssize(tally_.cargo);
  send_ahead(peer(rank), tally_.past);
  engine().outbox().send(peer(rank), Ballot{meeting_, tally_.balance}, bytes,
                         [&](std::byte* to) { copy_run(to, tally_.cargo.data(), bytes); });
}

void Agreement::await_ballot(int rank) {
  awaited_rank_ = rank;
  if (const auto early = take_early_ballot({meeting_, peer(rank)}))
    take_ballot(early->sender, early->ballot, early->tally.cargo, early->tally.past);
}

void Agreement::next_round() {
  if (round_ < butterfly_.rounds()) {
    const int partner = butterfly_.partner(round_++);
    send_ballot(partner);
    return await_ballot(partner);
  }
  if (butterfly_.companion() != kProcNull) send_ballot(butterfly_.companion());
  conclude();
}

[[gnu::noinline]] STRICTMPI_HOT void Agreement::take_ballot(Peer sender, const Ballot& ballot, Bytes cargo,
                                                            const VectorClock& past) {
  if (awaited_rank_ == kAnySource || sender != peer(awaited_rank_)) {
    keep_for_later(sender, ballot, cargo, past);
    if (awaited_rank_ == kAnySource && terms_.comm.whole().contains(sender) && --ballots_missing_ == 0)
      finish_collecting();
  } else if (awaits_result_) {
    tally_.balance = ballot.balance;
    tally_.cargo.assign(cargo.begin(), cargo.end());
    tally_.past.add(past);
    conclude();
  } else {
    tally_.add(ballot.balance, cargo, past, awaited_rank_ < terms_.rank(), terms_);
    next_round();
  }
}

[[gnu::noinline]] void Agreement::begin_collecting() {
  awaited_rank_ = kAnySource;
  for (int rank = 1; rank < terms_.size(); ++rank) {
    if (immortal<Agreements>().early.find(Voter{meeting_, peer(rank)}) == nullptr) ++ballots_missing_;
  }
  if (ballots_missing_ == 0) finish_collecting();
}

[[gnu::noinline]] void Agreement::finish_collecting() {
  std::vector<std::unique_ptr<EarlyBallot>> ballots(terms_.size());
  std::vector<Tally*> tallies(terms_.size(), &tally_);
  for (int rank = 1; rank < terms_.size(); ++rank) {
    ballots[rank] = take_early_ballot({meeting_, peer(rank)});
    tallies[rank] = &ballots[rank]->tally;
  }
  add_up(tallies, terms_);
  for (int rank = 1; rank < terms_.size(); ++rank) send_ballot(rank);
  conclude();
}

void Agreement::conclude() {
  if (tally_.balance != 0) return testify();
  immortal<Agreements>().running.remove(*this);
  if (!tally_.past.empty() && !terms_.essential) observer().all_have_met(terms_.comm, tally_.past);
  agreed(tally_.cargo);
}

STRICTMPI_RARE void Agreement::testify() const {
  send_letter(peer(0), Testimony{meeting_, terms_.rank()}, observer().testify(terms_, *call_));
}

void Agreement::take_testimony(int rank, std::string testimony) {
  testimonies_.resize(terms_.size());
  testimonies_[rank] = std::move(testimony);
  if (++testimony_count_ < terms_.size()) return;
  testimony_count_ = 0;

  const auto [problem, is_refused] = observer().judge(terms_, std::exchange(testimonies_, {}));
  Ruling ruling{meeting_};
  if (problem)
    ruling = {meeting_, static_cast<int>(problem->entry - catalogue().data()), problem->error_class, is_refused};
  for (const Peer member : terms_.comm.whole().peers()) send_letter(member, ruling, problem ? problem->message : "");
}

void Agreement::take_ruling(Peer judge, const Ruling& ruling, std::string message) {
  immortal<Agreements>().running.remove(*this);
  if (ruling.entry == Ruling::kNoProblem) return disagreed({});
  Problem problem{&catalogue()[ruling.entry], ruling.error_class, std::move(message), {}};
  problem.show(role::kDefault, *call_);
  // Another job has a report of its own.
  problem.is_told = is_in_own_job(judge);
  disagreed({std::move(problem), ruling.is_refused});
}

STRICTMPI_HOT void on_packet(Peer sender, const Ballot& ballot, Bytes data) {
  Agreement* agreement = immortal<Agreements>().running.find(ballot.meeting);
  if (agreement == nullptr) return keep_for_later(sender, ballot, data, clock_from(sender));
  agreement->take_ballot(sender, ballot, data, clock_from(sender));
}

void on_packet(Peer sender, const Testimony& testimony, Bytes data) {
  immortal<Agreements>().running.find(testimony.meeting)->take_testimony(testimony.rank, take_letter(sender, data));
}

void on_packet(Peer sender, const Ruling& ruling, Bytes data) {
  immortal<Agreements>().running.find(ruling.meeting)->take_ruling(sender, ruling, take_letter(sender, data));
}

}  // namespace strictmpi
