#include "runtime/p2p/send.h"

#include "runtime/datatypes/numbers.h"
#include "runtime/job/counters.h"
#include "runtime/ordering/carriage.h"
#include "runtime/p2p/buffered.h"
#include "runtime/p2p/holding.h"
#include "runtime/p2p/numbering.h"
#include "runtime/p2p/protocol.h"
#include "runtime/progress/letters.h"
#include "runtime/progress/pacing.h"

namespace strictmpi {
namespace {

class Transfer;

class Send : public Request {
 public:
  struct Copy {
    Memory memory;
    // The program's datatype, which that of the data no longer is.
    LayoutRef described;
  };

  Send(SendMode mode, const Buffer& data, const Route& route)
      : Request(&route.comm), mode_(mode), data_(data), bytes_(data.bytes()), route_(route) {
    if (mode != SendMode::kInternal) note_maker();
  }

  STRICTMPI_HOT ~Send() override = default;

  void await() override;
  void cancel() override;
  void abandon() override;
  void list_needs(Needs& needs) const override;
  void leave_unattended();
  void keep(Copy copy) { copy_ = std::make_unique<Copy>(std::move(copy)); }

 private:
  friend class Transfer;

  void begin() override;
  bool is_held() const { return mode_ == SendMode::kStandard || mode_ == SendMode::kReady; }
  Peer peer() const { return route_.peer(); }
  MatchKey key() const { return {route_.context(), route_.own_rank(), route_.tag}; }
  const Layout& described() const { return copy_ ? *copy_->described : *data_.layout; }
  bool is_small() const { return bytes_ <= kEagerBytes; }
  void send_small(Peer receiver, Cookie transfer, Stamp stamp) const;

  const SendMode mode_;
  const Buffer data_;
  const Count bytes_;
  const Route route_;
  // Null if the data is the program's own.
  std::unique_ptr<Copy> copy_;
  // Null once this run has completed.
  Transfer* transfer_ = nullptr;
};

void Send::send_small(Peer receiver, Cookie transfer, Stamp stamp) const {
  engine().outbox().send(receiver, SmallMessage{{key(), transfer, stamp}}, bytes_,
                         [this](std::byte* to) { data_.pack(0, bytes_, to); });
}

// One message, from its envelope to the receiver's last word. It owns itself, and outlasts a send that is released.
class Transfer final : public HeldSend, public Pooled {
 public:
  Transfer(Send& send, Peer peer) : send_(send), peer_(peer) { all.push_back(*this, links_of); }

  ~Transfer() override { all.erase(*this, links_of); }

  static std::vector<UnmatchedSend> unmatched() {
    std::vector<UnmatchedSend> sends;
    for (Transfer* each = all.front(); each != nullptr; each = each->links_.next) {
      const Send& send = *each->send_;
      const bool is_listed = send.mode_ != SendMode::kInternal && !each->is_matched_ && !each->is_written_off_;
      if (is_listed) sends.push_back({send.made(), send.route_, each->bytes(), each->is_written_off_});
    }
    return sends;
  }

  bool is_matched() const { return is_matched_; }

  // The program will not wait for it.
  void leave_unattended() { burden_.take_on(send_->is_small() || send_->copy_ ? bytes() : 0); }

  void announce(Stamp stamp) {
    send_->is_small() ? send_->send_small(peer_, address_of(this), stamp) : announce_large(stamp);
  }

  [[gnu::noinline]] void announce_large(Stamp stamp) {
    const Envelope envelope{send_->key(), address_of(this), stamp};
    const DataLocation location{data().is_contiguous() ? data().start() : 0, address_of(&withdrawn_)};
    engine().outbox().send(peer_, LargeMessage{envelope, bytes()}, sizeof location,
                           [&](std::byte* to) { std::memcpy(to, &location, sizeof location); });
  }

  void testify(Cookie receive) const {
    send_letter(peer_, Answer{receive}, observer().testify(send_->made(), send_->described()));
  }

  void stream(Cookie receive, Count bytes) {
    is_matched_ = true;
    keep_for_good();
    engine().outbox().stream(peer_, [this, receive, bytes, offset = Count{0}]() mutable {
      const MovingDataOf moving(send_->made());
      // The receiver unpacks one while the next is packed.
      const Count chunk = std::clamp(round_up(bytes / 8, kSmallestChunk), kSmallestChunk, kLargestChunk);
      while (offset < bytes) {
        const Count length = std::min(chunk, bytes - offset);
        auto fill = [&](std::byte* to) { data().pack(offset, length, to); };
        if (!engine().outbox().try_send(peer_, Data{receive, offset}, length, fill)) return false;
        offset += length;
      }
      finish(false);
      return true;
    });
  }

  void send_bulk(const Pull& pull) {
    is_matched_ = true;
    keep_for_good();
    engine().outbox().stream(peer_, [this, pull, has_left = false]() mutable {
      const MovingDataOf moving(send_->made());
      const Bytes bytes(pointer_to<std::byte>(data().start()), pull.bytes);
      has_left = has_left || engine().transport().send_bulk(peer_, pull.ticket, bytes);
      auto fill_nothing = [](std::byte* /*to*/) {};
      if (!has_left || !engine().outbox().try_send(peer_, Data{pull.receive, pull.bytes}, 0, fill_nothing))
        return false;
      finish(false);
      return true;
    });
  }

  // Only a synchronous send promises that its receive has been posted.
  void note_receivers_past() const {
    if (send_->mode_ == SendMode::kSynchronous) send_->preceding_ = clock_from(peer_);
  }

  void finish(bool was_cancelled) {
    if (send_->transfer_ == this) send_->outcome_.status.is_cancelled = was_cancelled;
    complete_send();
    delete this;
  }

 private:
  static ListLinks<Transfer>& links_of(Transfer& transfer) { return transfer.links_; }

  const Buffer& data() const { return copy_ ? copy_->buffer : send_->data_; }
  Count bytes() const override { return send_->bytes_; }

  void release() override {
    ++counters.sends_released;
    if (!send_->is_small()) {
      const MovingDataOf moving(send_->made());
      copy_ = std::make_unique<OwnedBuffer>(OwnedBuffer::packed_copy_of(data()));
      withdrawn_ = 1;
    }
    complete_send();
  }

  void complete_send() {
    if (send_->transfer_ != this) return;
    send_->transfer_ = nullptr;
    send_->complete();
  }

  static inline IntrusiveList<Transfer> all;

  const Ref<Send> send_;
  const Peer peer_;
  // Only once a large one has been released.
  std::unique_ptr<OwnedBuffer> copy_;
  Burden burden_;
  std::atomic<Word> withdrawn_ = 0;
  bool is_matched_ = false;
  bool is_written_off_ = false;
  ListLinks<Transfer> links_;
};

STRICTMPI_HOT void Send::begin() {
  if (route_.rank == kProcNull) return complete();
  const Peer receiver = peer();
  if (route_.channel != Channel::kCollective) send_ahead(receiver, share_past());
  const bool is_internal = mode_ == SendMode::kInternal;
  if (is_internal && is_small()) {
    send_small(receiver, 0, 0);
    return complete();
  }

  const bool is_ready = mode_ == SendMode::kReady;
  auto transfer = std::make_unique<Transfer>(*this, receiver);
  if (is_held()) transfer->site = made().site.stack;
  transfer->announce(is_internal ? 0 : observer().stamp(described(), made().site.stack, is_ready));
  transfer_ = transfer.release();
  if (is_internal) return;
  call_history.add(number_message(receiver, true));
  ++counters.messages_sent;
  counters.bytes_sent += bytes_;
  // The receiver has to look at once, to see whether its receive is posted by now.
  if (is_ready) engine().transport().nudge_slow_peers(Nudging::kAll);
}

void Send::list_needs(Needs& needs) const {
  if (transfer_->is_matched()) return;
  const NeedKind kind = is_held() && transfer_->can_be_released() ? NeedKind::kReceiveOrBuffer : NeedKind::kReceive;
  needs.push_back({kind, &route_.comm, RankRange::only(route_.rank), route_.tag, {}, &made(), route_.channel});
}

STRICTMPI_HOT void Send::await() {
  if (transfer_ != nullptr && is_held()) transfer_->await();
}

void Send::abandon() {
  leave_unattended();
  Request::abandon();
}

void Send::leave_unattended() {
  if (transfer_ != nullptr) transfer_->leave_unattended();
}

void Send::cancel() {
  if (transfer_ == nullptr) return;
  engine().outbox().send(peer(), Cancel{key(), address_of(transfer_)});
  transfer_->hold_afresh();
}

}  // namespace

STRICTMPI_HOT Ref<Request> make_send(SendMode mode, const Buffer& data, const Route& route) {
  if (mode == SendMode::kBuffered) return make_buffered_send(data, route);
  return make_ref<Send>(mode, data, route);
}

Ref<Request> make_send_of_copy(SendMode mode, const Buffer& data, const Route& route) {
  OwnedBuffer packed = OwnedBuffer::packed_copy_of(route.rank == kProcNull ? Buffer() : data);
  const auto send = make_ref<Send>(mode, packed.buffer, route);
  send->keep({std::move(packed.memory), data.layout});
  return send;
}

void leave_unattended(Request& send) {
  static_cast<Send&>(send).leave_unattended();
}

std::vector<UnmatchedSend> unmatched_sends() {
  return Transfer::unmatched();
}

void on_packet(Peer /*sender*/, const Inquiry& inquiry, Bytes /*data*/) {
  pointer_to<Transfer>(inquiry.transfer)->testify(inquiry.receive);
}

STRICTMPI_HOT void on_packet(Peer /*sender*/, const SendReply& reply, Bytes data) {
  for (std::size_t offset = 0; offset < data.size(); offset += sizeof(Cookie)) {
    Transfer& transfer = *pointer_to<Transfer>(load<Cookie>(&data[offset]));
    if (reply.fate == SendReply::Fate::kProbed) {
      // A wait after a cancel must not depend on the receiver.
      transfer.try_release();
    } else {
      transfer.note_receivers_past();
      transfer.finish(reply.fate == SendReply::Fate::kCancelled);
    }
  }
}

void on_packet(Peer /*sender*/, const Pull& pull, Bytes /*data*/) {
  Transfer& transfer = *pointer_to<Transfer>(pull.transfer);
  transfer.note_receivers_past();
  pull.ticket != 0 ? transfer.send_bulk(pull) : transfer.stream(pull.receive, pull.bytes);
}

}  // namespace strictmpi
