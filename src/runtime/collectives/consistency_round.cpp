#include "runtime/collectives/consistency_round.h"

#include "generated/catalogue.h"
#include "runtime/base/intrusive_table.h"
#include "runtime/progress/clock_piggybacking.h"
#include "runtime/progress/fragmentation.h"
#include "runtime/state/job.h"

namespace strictmpi {
namespace {

// A RoundMessage that arrived before this rank was ready for it.
struct EarlyRoundMessage : Pooled {
  Peer sender;
  RoundMessage round_message;
  RoundSum sum;
  ListLinks<EarlyRoundMessage> links = {};
};

// The key of an early message. A rank receives at most one message from each other rank in a consistency round.
struct Participant {
  friend bool operator==(Participant, Participant) = default;
  std::uint64_t digest() const { return id.digest() + (std::uint64_t{peer.index} << 40); }

  CollectiveId id;
  Peer peer;
};

struct ByCollective {
  static const CollectiveId& key_of(const ConsistencyRound& round) { return round.id(); }
  static ListLinks<ConsistencyRound>& links_of(ConsistencyRound& round) { return round.links; }
};

struct ByParticipant {
  static Participant key_of(const EarlyRoundMessage& early) { return {early.round_message.id, early.sender}; }
  static ListLinks<EarlyRoundMessage>& links_of(EarlyRoundMessage& early) { return early.links; }
};

struct ConsistencyRounds {
  IntrusiveTable<ConsistencyRound, ByCollective> running;
  // The table of early messages owns its entries.
  IntrusiveTable<EarlyRoundMessage, ByParticipant> early;
};

void keep_for_later(Peer sender, const RoundMessage& round_message, Bytes payload, const RoundClocks& clocks) {
  auto* early = new EarlyRoundMessage{{}, sender, round_message, {round_message.fingerprint_sum, {}, clocks}};
  early->sum.set_payload(payload);
  singleton<ConsistencyRounds>().early.add(*early);
}

// Returns null if the message has not arrived yet.
std::unique_ptr<EarlyRoundMessage> take_early_message(Participant participant) {
  EarlyRoundMessage* early = singleton<ConsistencyRounds>().early.find(participant);
  if (early != nullptr) singleton<ConsistencyRounds>().early.remove(*early);
  return std::unique_ptr<EarlyRoundMessage>(early);
}

}  // namespace

ConsistencyRound::ConsistencyRound(CollectiveArguments&& arguments)
    : arguments_(std::move(arguments)),
      id_{arguments_.comm.context, arguments_.comm.next_collective()},
      butterfly_(arguments_.rank(), arguments_.size()) {}

void ConsistencyRound::begin_consistency_round(const Call& call, const Buffer& payload) {
  call_ = &call;
  id_.number = arguments_.comm.number_collective();
  observer().collective_started(arguments_);
  // Where starts have to be in order, each has another fingerprint.
  if (!fingerprint_ || arguments_.comm.ordered_by) fingerprint_ = observer().fingerprint_of(arguments_, call);
  sum_.fingerprint_sum = *fingerprint_;
  sum_.payload.resize(payload.bytes());
  payload.pack(0, payload.bytes(), sum_.payload.data());
  if (arguments_.description) append_description();
  // On other MPIs nobody waits for a rank that only receives from a root, so such a rank adds nothing to the clock.
  const bool only_receives = arguments_.root != arguments_.rank() && arguments_.root >= 0 &&
                             arguments_.essential == RankRange::only(arguments_.root);
  own_releases_ = log_position().releases;
  sum_.clocks = {only_receives ? VectorClock() : share_clock_with_ranks(), own_releases_};
  round_ = 0;
  singleton<ConsistencyRounds>().running.add(*this);

  const bool has_collector = arguments_.comm.is_oversubscribed();
  if (has_collector && arguments_.rank() == 0) return begin_collecting();
  const int first_partner = has_collector ? 0 : butterfly_.companion();
  awaits_result_ = has_collector || butterfly_.sits_out();
  if (first_partner == kProcNull) return next_round();
  if (awaits_result_) send_round_message(first_partner);
  await_round_message(first_partner);
}

STRICTMPI_RARE void ConsistencyRound::append_description() {
  const Bytes description = std::as_bytes(std::span(*arguments_.description));
  sum_.payload.insert(sum_.payload.end(), description.begin(), description.end());
}

VectorClock ConsistencyRound::others_clock() const {
  const bool waits_for_nobody = arguments_.essential && arguments_.essential->begin == arguments_.essential->end;
  return waits_for_nobody ? VectorClock() : sum_.clocks.happens_before;
}

[[gnu::noinline]] Ref<Dependency> ConsistencyRound::log_round(Count started_at) {
  const bool has_news = !own_releases_.includes(sum_.clocks.releases);
  const bool has_moved = std::exchange(arguments_.comm.last_collective_position, started_at) != started_at;
  if (!has_news && !has_moved) return nullptr;
  RankSet members;
  for (const Peer member : arguments_.comm.whole().peers()) {
    if (!is_in_own_job(member)) return nullptr;
    members.add(static_cast<int>(member.index));
  }
  log_collective(id_.context, id_.number, started_at, sum_.clocks.releases);
  if (!has_news) return nullptr;
  return make_ref<Dependency>(EdgeKind::kCollective, members, id_.context, id_.number, call_->site,
                              sum_.clocks.releases);
}

[[gnu::noinline]] STRICTMPI_HOT void ConsistencyRound::send_round_message(int rank) const {
  const Count bytes = std::ssize(sum_.payload);
  piggyback_clock(peer(rank), sum_.clocks.happens_before);
  piggyback_releases(peer(rank), sum_.clocks.releases);
  engine().outbox().send(peer(rank), RoundMessage{id_, sum_.fingerprint_sum}, bytes,
                         [&](std::byte* to) { copy_run(to, sum_.payload.data(), bytes); });
}

void ConsistencyRound::await_round_message(int rank) {
  awaited_rank_ = rank;
  if (const auto early = take_early_message({id_, peer(rank)}))
    take_round_message(early->sender, early->round_message, early->sum.payload, early->sum.clocks);
}

void ConsistencyRound::next_round() {
  if (round_ < butterfly_.rounds()) {
    const int partner = butterfly_.partner(round_++);
    send_round_message(partner);
    return await_round_message(partner);
  }
  if (butterfly_.companion() != kProcNull) send_round_message(butterfly_.companion());
  conclude();
}

[[gnu::noinline]] STRICTMPI_HOT void ConsistencyRound::take_round_message(Peer sender,
                                                                          const RoundMessage& round_message,
                                                                          Bytes payload, const RoundClocks& clocks) {
  if (awaited_rank_ == kAnySource || sender != peer(awaited_rank_)) {
    keep_for_later(sender, round_message, payload, clocks);
    if (awaited_rank_ == kAnySource && arguments_.comm.whole().contains(sender) && --messages_missing_ == 0)
      finish_collecting();
  } else if (awaits_result_) {
    sum_.fingerprint_sum = round_message.fingerprint_sum;
    sum_.set_payload(payload);
    sum_.clocks.add(clocks);
    conclude();
  } else {
    sum_.add(round_message.fingerprint_sum, payload, clocks, awaited_rank_ < arguments_.rank(), arguments_);
    next_round();
  }
}

[[gnu::noinline]] void ConsistencyRound::begin_collecting() {
  awaited_rank_ = kAnySource;
  for (int rank = 1; rank < arguments_.size(); ++rank) {
    if (singleton<ConsistencyRounds>().early.find(Participant{id_, peer(rank)}) == nullptr) ++messages_missing_;
  }
  if (messages_missing_ == 0) finish_collecting();
}

[[gnu::noinline]] void ConsistencyRound::finish_collecting() {
  std::vector<std::unique_ptr<EarlyRoundMessage>> round_messages(arguments_.size());
  std::vector<RoundSum*> sums(arguments_.size(), &sum_);
  for (int rank = 1; rank < arguments_.size(); ++rank) {
    round_messages[rank] = take_early_message({id_, peer(rank)});
    sums[rank] = &round_messages[rank]->sum;
  }
  add_up(sums, arguments_);
  for (int rank = 1; rank < arguments_.size(); ++rank) send_round_message(rank);
  conclude();
}

void ConsistencyRound::conclude() {
  if (sum_.fingerprint_sum != 0) return send_mismatch_details();
  singleton<ConsistencyRounds>().running.remove(*this);
  const VectorClock& clock = sum_.clocks.happens_before;
  if (!clock.empty() && !arguments_.essential) observer().all_have_synchronized(arguments_.comm, clock);
  agreed(sum_.payload);
}

STRICTMPI_RARE void ConsistencyRound::send_mismatch_details() const {
  send_fragmented(peer(0), MismatchDetails{id_, arguments_.rank()}, observer().mismatch_details(arguments_, *call_));
}

void ConsistencyRound::take_details(int rank, std::string details) {
  all_details_.resize(arguments_.size());
  all_details_[rank] = std::move(details);
  if (++details_count_ < arguments_.size()) return;
  details_count_ = 0;

  const auto [problem, is_refused] = observer().check_collective(arguments_, std::exchange(all_details_, {}));
  RoundVerdict round_verdict{id_};
  if (problem)
    round_verdict = {id_, static_cast<int>(problem->entry - catalogue().data()), problem->error_class, is_refused};
  for (const Peer member : arguments_.comm.whole().peers())
    send_fragmented(member, round_verdict, problem ? problem->message : "");
}

void ConsistencyRound::take_verdict(Peer sender, const RoundVerdict& round_verdict, std::string message) {
  singleton<ConsistencyRounds>().running.remove(*this);
  if (round_verdict.entry == RoundVerdict::kNoProblem) return disagreed({});
  Problem problem{&catalogue()[round_verdict.entry], round_verdict.error_class, std::move(message), {}};
  problem.show(role::kDefault, *call_);
  // The first rank has reported the problem, but if it is in another job, this job's report still lacks it.
  problem.is_reported = is_in_own_job(sender);
  disagreed({std::move(problem), round_verdict.is_refused});
}

STRICTMPI_HOT void on_packet(Peer sender, const RoundMessage& round_message, Bytes data) {
  ConsistencyRound* round = singleton<ConsistencyRounds>().running.find(round_message.id);
  const RoundClocks clocks{clock_from(sender), releases_from(sender)};
  if (round == nullptr) return keep_for_later(sender, round_message, data, clocks);
  round->take_round_message(sender, round_message, data, clocks);
}

void on_packet(Peer sender, const MismatchDetails& details, Bytes data) {
  singleton<ConsistencyRounds>().running.find(details.id)->take_details(details.rank, take_reassembled(sender, data));
}

void on_packet(Peer sender, const RoundVerdict& round_verdict, Bytes data) {
  singleton<ConsistencyRounds>()
      .running.find(round_verdict.id)
      ->take_verdict(sender, round_verdict, take_reassembled(sender, data));
}

}  // namespace strictmpi
