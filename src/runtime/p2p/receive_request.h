// The class behind make_receive(), for this folder alone. receive.cpp handles eager messages, and each other
// part of the protocol has a file of its own.
#pragma once

#include "runtime/p2p/match.h"
#include "runtime/p2p/queues.h"
#include "runtime/p2p/receive.h"

namespace strictmpi {

class Receive : public Request, public PostedEntry {
 public:
  Receive(const Buffer& buffer, Comm* comm, MatchKey key, std::unique_ptr<UnexpectedMessage> matched = nullptr)
      : Request(comm),
        PostedEntry{.key = key},
        buffer_(buffer),
        capacity_(buffer.bytes()),
        subject_(buffer.layout ? Status::subject_of(*buffer.layout) : Status::kAnyData),
        is_wildcard_(has_wildcard_source(key)),
        is_programs_receive_(channel_of(key.context) == Channel::kProgram && key.source != kProcNull && !matched),
        matched_(std::move(matched)) {
    record_creating_call();
    can_be_repeated_ = is_programs_receive_ || is_local();
  }

  STRICTMPI_HOT ~Receive() override = default;

  Outcome start_and_wait() final;
  void cancel() final;
  bool is_posted() const final { return order != 0; }
  bool can_compete() const final { return false; }
  bool is_local() const final { return key.source == kProcNull; }
  void list_edges(WaitForEdges& edges) const final {
    if (is_posted()) edges.push_back(edge_for(comm(), key, &made()));
  }

  // Takes the message that has matched this receive. `data` is the data of an eager message, or the DataLocation of a
  // rendezvous message. `early` is null unless the message was unexpected.
  void accept(Peer sender, const Envelope& envelope, Count sent_bytes, Bytes data, const UnexpectedMessage* early);
  void accept_unexpected(std::unique_ptr<UnexpectedMessage> unexpected);
  void accept_chunk(Count offset, Bytes data);
  void accept_details(std::string_view details);

  // The sum of `pending_answers_` over all receives.
  static inline Count all_pending_answers = 0;

 private:
  const Comm& comm() const { return *static_cast<const Comm*>(owner()); }
  bool is_partitioned() const { return channel_of(key.context) == Channel::kPartitioned; }

  void begin() final;
  void note_posting();
  void post(const MatchKey& wanted);
  void post_or_accept(const MatchKey& wanted);
  void take_senders_clocks(Peer sender, const MatchKey& message, const UnexpectedMessage* early);
  void unpack(Count offset, Bytes data) const;
  VectorClock clock_for_sender() const;
  void finish();
  void expect_answer();
  void note_answer();

  // acknowledgements.cpp
  void acknowledge(Peer sender, Cookie send, const UnexpectedMessage* early) const;

  // match.cpp
  void check_message(Peer sender, const Envelope& envelope, Count sent_bytes, const UnexpectedMessage* early);
  bool compare_with_wildcards(const Match& match, const MatchKey& message, const UnexpectedMessage* early);
  bool has_right_size(const Match& match) const;
  void fetch_mismatch_details(const Match& match, Cookie send);
  void report_size_mismatch(const Match& match, SenderDetails sender);

  // deferred_send.cpp
  bool may_be_answer() const;
  void start_ahead_of_receipt();
  void post_again_after_send();

  // rendezvous.cpp
  static const std::byte* staged_copy_in(Bytes data, bool was_unexpected);
  void copy_from_staging(const std::byte* staged, Count bytes) const;
  std::optional<DataLocation> direct_source(Bytes data) const;
  Ticket expect_bulk(Peer sender, Bytes data, Count bytes) const;
  bool read_from_sender(Peer sender, Bytes data, Count bytes) const;
  void clear_to_send(Peer sender, Cookie send, Bytes data, Count bytes);

  // scheduling.cpp
  ChoicePoint choice_point() const;
  void note_source(int source);
  void post_as_scheduled();
  void note_match(const MatchKey& message);
  void await_planned_message();

  const Buffer buffer_;
  const Count capacity_;
  const Status::Subject subject_;
  const bool is_wildcard_;
  const bool is_programs_receive_;
  bool has_noted_cancellation_ = false;
  // See Observer::Fit::kAlways.
  Stamp fitting_stamp_ = 0;
  // See MatchAfterWildcards and Observer::WildcardComparison.
  Count wildcards_before_ = 0;
  ClockEpoch revealed_wildcard_;
  // The epoch and the clocks of this run's posting.
  ClockEpoch posted_;
  VectorClock posting_clock_;
  VectorClock posting_releases_;
  // The message from a matched probe, until the receive starts.
  std::unique_ptr<UnexpectedMessage> matched_;
  // The match whose mismatch details are being fetched.
  std::unique_ptr<Match> suspect_match_;
  // How many of this receive's ClearToSend and DetailsRequest packets are not yet answered in full.
  int pending_answers_ = 0;
};

}  // namespace strictmpi
