#include "runtime/p2p/deferred_send.h"

#include "runtime/base/processor.h"
#include "runtime/buffering/free_choices.h"
#include "runtime/p2p/held_send.h"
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

}  // namespace strictmpi
