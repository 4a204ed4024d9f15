#include "runtime/p2p/deferred_send.h"

#include "runtime/base/processor.h"
#include "runtime/buffering/free_choices.h"
#include "runtime/p2p/held_send.h"
#include "runtime/p2p/receive_request.h"
#include "runtime/p2p/send.h"
#include "runtime/progress/engine.h"

namespace strictmpi {
namespace {

// A poll takes 10 to 50 ns. Reading the receiver's memory slows it down, so an answer is given time to come first.
constexpr int kPollsForAnswer = 128;
constexpr int kPollsForReceipt = 512;

}  // namespace

bool begin_deferred_send(Peer receiver) {
  // After a callback, the library would go on without another call.
  const bool is_followed_by_call =
      Unlocked::depth == 0 && this_thread_tag() == job().main_thread && !threads_are_concurrent();
  return is_followed_by_call && !engine().shares_cores() && are_small_sends_held_briefly() &&
         engine().transport().expect_receipt(receiver);
}

bool has_receipt_for_deferred_send(bool is_receivers_packet) {
  DeferredSend& send = deferred_send;
  send.has_receipt = send.has_receipt || engine().transport().has_receipt(is_receivers_packet);
  return send.has_receipt;
}

void poll_for_receipt(const Request* receive) {
  Transport& transport = engine().transport();
  const Transport::Doorbell since = transport.doorbell();
  const Request& send = *deferred_send.request;
  const int first_look = receive != nullptr ? kPollsForAnswer : 0;
  for (int poll = 0; poll < kPollsForReceipt && !send.is_complete(); ++poll) {
    if (poll >= first_look && has_receipt_for_deferred_send(false)) return;
    if (!transport.has_activity(since)) {
      relax_processor();
      continue;
    }
    engine().exchange_packets(receive != nullptr ? receive : &send);
    if (receive != nullptr && !receive->is_posted()) return;
  }
}

STRICTMPI_HOT void finish_deferred_send() {
  if (!deferred_send.has_receipt) poll_for_receipt(nullptr);
  const DeferredSend send = std::exchange(deferred_send, {});
  Request* const request = send.request;
  if (!request->is_complete() && (send.has_receipt || !engine().transport().cancel_receipt()))
    finish_received_send(*request);
  block_until_complete(*request, &request->made());
  request->collect();
  request->drop_reference();
}

bool Receive::may_be_answer() const {
  return is_programs_receive_ && !is_wildcard_ && comm().peers()[key.source] == deferred_send.receiver &&
         queues().find(key) == nullptr;
}

void Receive::start_ahead_of_receipt() {
  start();
  awaiting_receipt = this;
  poll_for_receipt(this);
  awaiting_receipt = nullptr;
  deferred_send.has_receipt ? finish_deferred_send() : post_again_after_send();
}

// The send may turn out to be a blocking point, which the posting has to follow.
[[gnu::noinline]] void Receive::post_again_after_send() {
  if (is_posted()) queues().posted.remove(*this);
  finish_deferred_send();
  started_at_ = log_position().points;
  begin();
}

// A receipt has no room for a clock, and does not keep the sender's record alive for mismatch details.
bool Receive::give_receipt(Peer sender, const Envelope& envelope) const {
  if ((envelope.send & kDeferredBit) == 0) return false;
  const bool is_enough = pending_answers_ == 0 && releases_from(sender).includes(posting_releases_);
  return engine().transport().give_receipt(sender, is_enough);
}

}  // namespace strictmpi
