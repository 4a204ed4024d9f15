// Has the observer check each match. A receive that its message may not fit fetches mismatch details from the sender,
// and completes only when it has them.

#include "generated/catalogue.h"
#include "runtime/p2p/receive_request.h"
#include "runtime/p2p/send_request.h"
#include "runtime/progress/engine.h"
#include "runtime/progress/fragmentation.h"

namespace strictmpi {

void Receive::check_message(Peer sender, const Envelope& envelope, Count sent_bytes, const UnexpectedMessage* early) {
  const bool was_unexpected = early != nullptr && !early->was_delayed;
  const Match match{sender, envelope.stamp, sent_bytes,     was_unexpected,    buffer_,
                    made(), posted_,        posting_clock_, completion_clock_, owner()};
  if (envelope.stamp == 0) {
    if (!has_right_size(match)) report_size_mismatch(match, {});
    return;
  }
  const bool may_be_rival = wildcards_before_ > 0 && compare_with_wildcards(match, envelope.key, early);
  const Observer::Fit fit = observer().message_matched(match);
  if (fit == Observer::Fit::kAlways) fitting_stamp_ = envelope.stamp;
  if (fit == Observer::Fit::kNeedsDetails || may_be_rival || !has_right_size(match))
    fetch_mismatch_details(match, envelope.send);
}

// Whoever learns of this match also learns of the matches of some earlier wildcards.
[[gnu::noinline]] bool Receive::compare_with_wildcards(const Match& match, const MatchKey& message,
                                                       const UnexpectedMessage* early) {
  MatchAfterWildcards later{match, key, message, wildcards_before_, early && early->was_probed, std::nullopt};
  if (early != nullptr) later.number = early->end->number;
  const auto [revealed, may_be_rival] = observer().matched_after_wildcards(later);
  revealed_wildcard_ = revealed;
  return may_be_rival;
}

bool Receive::has_right_size(const Match& match) const {
  return match.bytes == capacity_ || (match.bytes < capacity_ && !is_partitioned());
}

STRICTMPI_RARE void Receive::fetch_mismatch_details(const Match& match, Cookie send) {
  suspect_match_ = std::make_unique<Match>(match);
  expect_answer();
  engine().outbox().send(match.sender, DetailsRequest{send, address_of(this)});
}

void Send::send_mismatch_details(Cookie receive) const {
  send_fragmented(peer_, DetailsReply{receive}, observer().mismatch_details(made(), described()));
}

void Receive::accept_details(std::string_view details) {
  const std::unique_ptr<Match> match = std::move(suspect_match_);
  SenderDetails sender = observer().check_sender_details(*match, details);
  if (!has_right_size(*match)) report_size_mismatch(*match, std::move(sender));
  note_answer();
}

STRICTMPI_RARE void Receive::report_size_mismatch(const Match& match, SenderDetails sender) {
  Problem problem = is_partitioned()
                        ? Problem(problem::PartitionSize{match.sender.index, match.bytes, capacity_, sender.send})
                        : problem::MessageTruncated{match.bytes, match.sender.index, capacity_, sender.send};
  problem.history = std::move(sender.history);
  if (match.bytes > capacity_) return fail(problem);
  problem.blame(made());
  observer().tolerated(problem);
}

void on_packet(Peer /*sender*/, const DetailsRequest& request, Bytes /*data*/) {
  Send::of(request.send).send_mismatch_details(request.receive);
}

void on_packet(Peer sender, const DetailsReply& reply, Bytes data) {
  pointer_to<Receive>(reply.receive)->accept_details(take_reassembled(sender, data));
}

}  // namespace strictmpi
