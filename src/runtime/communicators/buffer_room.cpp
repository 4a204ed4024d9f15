#include "runtime/communicators/buffer_room.h"

#include <algorithm>

#include "generated/catalogue.h"
#include "runtime/clocks/logical_thread.h"
#include "runtime/errors/unchecked.h"
#include "runtime/objects/observer.h"
#include "runtime/state/job.h"

namespace strictmpi {
namespace {

// The overhead that common MPIs need for each message, which is less than the standard ABI tells programs to allow.
constexpr Count kCommonOverhead = 128;

bool may_have_learnt_unseen(const VectorClock& earlier, const VectorClock& now) {
  return !LogicalThread::watches_inputs || has_shared_memory_in(now) || has_outside_input_since(earlier, now);
}

}  // namespace

void BufferRoom::check_room_for(Count bytes) {
  const VectorClock now = LogicalThread::root().known();
  while (!occupants_.empty() && now.includes(occupants_.front().reception)) vacate_oldest();
  while (!has_room(bytes, overhead_) && !occupants_.empty() &&
         may_have_learnt_unseen(occupants_.front().senders_clock, now)) {
    note_unchecked(Unchecked::kAttachedBuffer);
    is_exceeded_ = true;
    vacate_oldest();
  }
  if (has_room(bytes, overhead_)) {
    const bool is_fragmented = follows_queue_ && !place_in_queue(bytes);
    if (is_fragmented && !may_have_learnt_unseen(occupants_.front().senders_clock, now))
      observer().tolerated(problem::BsendFragmented{bytes + overhead_, size_});
    return;
  }

  const Count used = used_with(overhead_);
  const Count least_overhead = std::min(overhead_, kCommonOverhead);
  if (has_room(bytes, least_overhead))
    return observer().tolerated(problem::BsendNonportable{.needed = used + bytes + overhead_, .size = size_});
  const problem::BsendNoRoom overflow{
      .bytes = bytes, .overhead = overhead_, .size = size_, .used = used, .messages = occupants_.size()};
  if (bytes > size_ - least_overhead) refuse(overflow);
  observer().tolerated(overflow);
  is_exceeded_ = true;
  while (!has_room(bytes, least_overhead)) vacate_oldest();
}

std::optional<Count> BufferRoom::place_in_queue(Count bytes) const {
  if (occupants_.empty()) return 0;
  const Count needed = bytes + overhead_;
  const Count head = occupants_.front().offset;
  const Count tail = occupants_.back().offset + occupants_.back().bytes + overhead_;
  const bool has_wrapped = tail <= head;
  if (needed <= (has_wrapped ? head : size_) - tail) return tail;
  return !has_wrapped && needed <= head ? std::optional<Count>(0) : std::nullopt;
}

ClockEpoch BufferRoom::occupy(Count bytes) {
  static Count messages = 0;
  const ClockEpoch reception{actor_of(job().self, LogicalThread::kReceptionLane), ++messages};
  LogicalThread::is_in_use |= LogicalThread::watches_inputs;
  const std::optional<Count> offset = place_in_queue(bytes);
  follows_queue_ = offset && (follows_queue_ || occupants_.empty());
  occupants_.push_back({bytes, reception, LogicalThread::root().known(), offset.value_or(0)});
  data_bytes_ += bytes;
  return reception;
}

void BufferRoom::vacate(ClockEpoch reception) {
  const auto found = std::ranges::find(occupants_, reception, &Occupant::reception);
  if (found == occupants_.end()) return;
  data_bytes_ -= found->bytes;
  occupants_.erase(found);
}

void BufferRoom::vacate_all() {
  occupants_.clear();
  data_bytes_ = 0;
}

void BufferRoom::vacate_oldest() {
  data_bytes_ -= occupants_.front().bytes;
  occupants_.pop_front();
}

}  // namespace strictmpi
