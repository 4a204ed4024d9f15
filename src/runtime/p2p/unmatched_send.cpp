// What becomes of a send whose receive is late or missing: it is released (held_send.h), may be started again, counts
// towards flow control, and is listed for the checks of deadlocks and lost messages.

#include "runtime/buffering/blocking_log.h"
#include "runtime/p2p/send_request.h"
#include "runtime/progress/clock_piggybacking.h"
#include "runtime/state/counters.h"

namespace strictmpi {

void Send::complete_early() {
  ++counters.sends_released;
  if (!is_eager()) {
    const BufferAccessScope moving(made());
    released_data_ = std::make_unique<OwnedBuffer>(OwnedBuffer::packed_copy_of(data()));
    withdrawn_ = 1;
  }
  if (is_blocking_point()) {
    release_ = add_dependency({});
    release_->is_released = release_->is_unmatched = true;
  }
  complete_run();
}

[[gnu::noinline]] void Send::forget_release() {
  released_data_.reset();
  release_ = nullptr;
  withdrawn_.store(0, std::memory_order_relaxed);
}

[[gnu::noinline]] void Send::note_receivers_releases() {
  const VectorClock after = releases_from(peer_);
  if (release_) return log_late_match(*release_, after);
  if (awaits_reply_ && has_new_releases(after) && is_blocking_point()) add_dependency(after);
}

STRICTMPI_RARE Ref<Dependency> Send::add_dependency(const VectorClock& after) {
  const EdgeKind kind = is_held() ? EdgeKind::kReceiveOrBuffer : EdgeKind::kReceive;
  return dependencies_.emplace_back(make_ref<Dependency>(kind, RankSet{static_cast<int>(peer_.index)}, route_.context(),
                                                         route_.tag, made().site, after));
}

[[gnu::noinline]] void Send::begin_with_successor() {
  successor_ = make_ref<Send>(mode_, data_, route_);
  successor_->record_creating_call(made());
  successor_->start(this);
}

void Send::child_completed(Request& successor) {
  outcome_ = successor.collect();
  complete();
}

void Send::list_edges(WaitForEdges& edges) const {
  if (successor_) return successor_->list_edges(edges);
  if (is_matched_ || (is_held() && can_be_released())) return;
  const EdgeKind kind = is_held() && !may_be_buffered() ? EdgeKind::kReceiveOrBuffer : EdgeKind::kReceive;
  edges.push_back({kind, &route_.comm, RankRange::only(route_.rank), route_.tag, {}, &made(), route_.channel});
}

void Send::abandon() {
  charge_flow_control();
  Request::abandon();
}

void Send::charge_flow_control() {
  if (successor_) return successor_->charge_flow_control();
  if (awaits_reply_) credit_.charge(is_eager() || copy_ ? bytes_ : 0);
}

void charge_flow_control(Request& send) {
  static_cast<Send&>(send).charge_flow_control();
}

std::vector<UnmatchedSend> Send::unmatched() {
  std::vector<UnmatchedSend> sends;
  for (Send* each = in_flight.front(); each != nullptr; each = each->links_.next) {
    const bool is_listed = each->mode_ != SendMode::kInternal && !each->is_matched_ && !each->is_reported_lost_;
    if (is_listed) sends.push_back({each->made(), each->route_, each->bytes_, each->is_reported_lost_});
  }
  return sends;
}

std::vector<UnmatchedSend> unmatched_sends() {
  return Send::unmatched();
}

}  // namespace strictmpi
