#include "runtime/p2p/partitioned.h"

#include <algorithm>

#include "runtime/base/hash.h"
#include "runtime/p2p/receive.h"
#include "runtime/p2p/send.h"
#include "runtime/progress/engine.h"
#include "runtime/scheduler/scheduled_test.h"

namespace strictmpi {

// Partitioned sends and receives match in the order in which they were made, whenever they are started.
Partitioned::Partitioned(Side side, const Buffer& buffer, Count partitions, Route route)
    : Request(&route.comm), side_(side), partitions_(partitions) {
  route.channel = Channel::kPartitioned;
  route.series = route.comm.partitioned_made[{side == Side::kSend, route.rank, route.tag}]++;
  message_ = side == Side::kSend ? make_send(SendMode::kStandard, buffer, route) : make_receive(buffer, route);
  is_persistent = true;
}

void Partitioned::begin() {
  is_awaited_ = false;
  has_arrived_ = false;
  unmarked_ = side_ == Side::kSend ? partitions_ : 0;
  marks_.assign(unmarked_, Site());
  if (unmarked_ == 0) message_->start(this);
}

void Partitioned::mark_ready(const Counts& partitions) {
  for (const Count partition : partitions) marks_[partition] = current_call().site;
  unmarked_ -= std::ssize(partitions);
  happens_before_completion();
  if (unmarked_ > 0 || partitions.empty()) return;
  message_->start(this);
  if (is_awaited_) message_->await();
}

bool Partitioned::has_arrived() {
  auto edges = [this] {
    Alternatives only(1);
    add_edges(*this, only.front());
    return only;
  };
  if (!is_active() || is_known_complete || has_arrived_) return true;
  auto trace_candidate = [this] { trace_order(EventType::kCandidate, 0, operation()); };
  has_arrived_ = poll_as_scheduled(
      hash_of(operation().position), [this] { return is_complete(); }, edges, trace_candidate);
  if (!has_arrived_) return false;
  if (!dependencies_.empty()) log_blocking_point(std::exchange(dependencies_, {}), Blocking::kOptional);
  reveal_completion();
  return true;
}

void Partitioned::await() {
  is_awaited_ = true;
  message_->await();
}

void Partitioned::list_edges(WaitForEdges& edges) const {
  if (unmarked_ == 0) return add_edges(*message_, edges);
  const auto unmarked = std::ranges::find(marks_, nullptr, &Site::function);
  edges.push_back({EdgeKind::kOwnPartition, nullptr, {}, unmarked - marks_.begin(), {}, &made()});
}

void Partitioned::child_completed(Request& message) {
  outcome_ = message.collect();
  complete();
}

}  // namespace strictmpi
