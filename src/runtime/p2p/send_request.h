// The class behind make_send(), for this folder alone. send.cpp handles eager messages, and each other part
// of the protocol has a file of its own.
#pragma once

#include "runtime/p2p/held_send.h"
#include "runtime/p2p/protocol.h"
#include "runtime/p2p/send.h"
#include "runtime/progress/flow_control.h"
#include "runtime/state/job.h"

namespace strictmpi {

// The request of a send, and the record of its message, which is in flight from its envelope to the receiver's receipt
// or final reply. The message's cookie leads back to this record. A message in flight holds a reference to its record,
// and so outlasts a run that is released.
class Send : public Request, public HeldSend {
 public:
  struct Copy {
    Memory memory;
    // The layout of the program's datatype, which the checks need, since the copy is only packed bytes.
    LayoutRef described;
    ClockEpoch reception;
  };

  Send(SendMode mode, const Buffer& data, const Route& route)
      : Request(&route.comm),
        mode_(mode),
        data_(data),
        bytes_(data.bytes()),
        route_(route),
        peer_(is_local() ? Peer() : route.peer()),
        key_{route.context(), route.own_rank(), route.tag},
        takes_receipts_(can_take_receipts()) {
    if (mode != SendMode::kInternal) record_creating_call();
    can_be_repeated_ = true;
  }

  STRICTMPI_HOT ~Send() override = default;

  static Send& of(Cookie cookie);
  static std::vector<UnmatchedSend> unmatched();

  Outcome start_and_wait() final;
  void await() final;
  bool has_standard_send() const final { return is_held(); }
  void cancel() final;
  bool is_local() const final { return route_.rank == kProcNull; }
  void abandon() final;
  void list_edges(WaitForEdges& edges) const final;
  // Counts the message towards flow control, since the program will not wait for it.
  void charge_flow_control();
  void keep(Copy copy) {
    copy_ = std::make_unique<Copy>(std::move(copy));
    can_be_repeated_ = false;
  }

  void send_mismatch_details(Cookie receive) const;
  // The two answers to a ClearToSend: Data packets, or a transfer from buffer to buffer if it has a ticket.
  void stream(Cookie receive, Count bytes);
  void send_bulk(const ClearToSend& clear_to_send);
  // Handles the clocks that the receiver's reply carries, which are those of the receive's posting.
  void note_match();
  // Does what a reply would that carries no clock.
  void accept_receipt();
  // Ends the message's flight, which may destroy the record.
  void finish(bool was_cancelled);

 private:
  static ListLinks<Send>& links_of(Send& send) { return send.links_; }

  void begin() final;
  void take_stamp();
  void send_eager(Cookie cookie) const;
  void complete_run();

  // acknowledgements.cpp
  bool can_take_receipts() const;
  Cookie make_cookie();

  // unmatched_send.cpp
  void complete_early() final;
  void forget_release();
  void note_receivers_releases();
  Ref<Dependency> add_dependency(const VectorClock& after);
  void begin_with_successor();
  void child_completed(Request& successor) final;

  // rendezvous.cpp, scheduling.cpp and cancellation.cpp
  StagedData stage_data();
  void request_rendezvous();
  void begin_as_scheduled();
  ChoicePoint cancellation_point() const;
  void note_cancellation(bool was_cancelled);

  bool is_held() const { return mode_ == SendMode::kStandard || mode_ == SendMode::kReady; }
  bool is_eager() const { return bytes_ <= kEagerBytes; }
  bool is_blocking_point() const {
    return mode_ != SendMode::kInternal && is_in_own_job(peer_) && !(is_held() && may_be_relied_on());
  }
  Count bytes() const final { return bytes_; }
  const Buffer& data() const { return released_data_ ? released_data_->buffer : data_; }
  // The layout that the checks compare with the receiver's.
  const Layout& described() const {
    if (unlikely(packed_types_)) return *packed_types_;
    return unlikely(copy_) ? *copy_->described : *data_.layout;
  }

  static inline IntrusiveList<Send> in_flight;

  const SendMode mode_;
  const Buffer data_;
  const Count bytes_;
  const Route route_;
  const Peer peer_;
  const MatchKey key_;
  // Whether the receiver can give a receipt instead of a reply.
  const bool takes_receipts_;
  Stamp stamp_ = 0;
  Cookie cookie_ = 0;
  // `copy_` is null if the data is sent from the program's own buffer.
  std::unique_ptr<Copy> copy_;
  // The record that carries out the current run, if the message of an earlier one was still in flight at its start.
  Ref<Send> successor_;
  // What the scheduler wants of a cancellation, if anything.
  std::optional<int> planned_cancellation_;
  // The scheduler has yet to be told how a cancellation ends.
  bool is_cancelling_ = false;

  bool is_in_flight_ = false;
  // The message is in flight, and its run has not completed.
  bool awaits_reply_ = false;
  bool is_matched_ = false;
  bool is_reported_lost_ = false;
  StagedData staged_;
  // A copy of the data, which exists only once a rendezvous send has been released.
  std::unique_ptr<OwnedBuffer> released_data_;
  // The dependency of a released send, which the receiver's reply completes.
  Ref<Dependency> release_;
  const Layout* packed_types_ = nullptr;
  FlowControlCredit credit_;
  // The receiver reads this word; see DataLocation::withdrawn.
  std::atomic<Word> withdrawn_ = 0;
  ListLinks<Send> links_;
};

}  // namespace strictmpi
