#include "runtime/p2p/deferred_send.h"

#include "runtime/base/processor.h"
#include "runtime/buffering/free_choices.h"
#include "runtime/p2p/held_send.h"
#include "runtime/p2p/receive_request.h"
#include "runtime/progress/engine.h"

namespace strictmpi {
namespace {

bool is_done_without_blocking(const Request& send) {
  return send.is_complete() && !send.depends_on_buffering();
}

// Makes progress for a short time, until the send is complete or `receive` has had a message.
void poll_for_receipt(const Request& receive) {
  // A poll takes 10 to 50 ns.
  constexpr int kPolls = 512;
  Transport& transport = engine().transport();
  const Transport::Doorbell since = transport.doorbell();
  for (int poll = 0; poll < kPolls && !deferred_send.request->is_complete() && receive.is_posted(); ++poll) {
    if (transport.has_activity(since)) {
      engine().exchange_packets(&receive);
    } else {
      relax_processor();
    }
  }
}

}  // namespace

bool can_defer_send() {
  // After a callback, the library would go on without another call.
  const bool is_followed_by_call =
      Unlocked::depth == 0 && this_thread_tag() == job().main_thread && !threads_are_concurrent();
  return is_followed_by_call && !engine().shares_cores() && are_small_sends_held_briefly();
}

STRICTMPI_HOT void finish_deferred_send() {
  Request* const request = std::exchange(deferred_send, {}).request;
  block_until_complete(*request, &request->made());
  request->collect();
  request->drop_reference();
}

bool may_take_answer() {
  take_receipts();
  if (!is_done_without_blocking(*deferred_send.request)) deferred_send.early_receive = nullptr;
  return deferred_send.early_receive != nullptr;
}

bool Receive::may_be_answer() const {
  return is_programs_receive_ && !is_wildcard_ && comm().peers()[key.source] == deferred_send.receiver &&
         queues().find(key) == nullptr;
}

void Receive::start_ahead_of_receipt() {
  start();
  deferred_send.early_receive = this;
  poll_for_receipt(*this);
  const bool has_missed_message = std::exchange(deferred_send.early_receive, nullptr) == nullptr;
  if (has_missed_message || !is_done_without_blocking(*deferred_send.request)) return post_again_after_send();
  finish_deferred_send();
}

// The send may turn out to be a blocking point, which the posting has to follow.
[[gnu::noinline]] void Receive::post_again_after_send() {
  if (is_posted()) queues().posted.remove(*this);
  finish_deferred_send();
  started_at_ = log_position().points;
  begin();
}

}  // namespace strictmpi
