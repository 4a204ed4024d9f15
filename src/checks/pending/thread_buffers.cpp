#include "checks/pending/thread_buffers.h"

#include <map>

#include "checks/happens_before/openmp_threads.h"
#include "checks/memory/heap.h"
#include "checks/reports/reporter.h"
#include "generated/catalogue.h"
#include "runtime/clocks/logical_thread.h"
#include "runtime/errors/unchecked.h"
#include "runtime/windows/window.h"

namespace strictmpi::checks {
namespace {

constexpr std::size_t kMostThreadBuffers = 1 << 16;

// The latest use of a buffer by one call site on one thread. Whatever comes after it also comes after the earlier ones.
struct ThreadBuffer : IntervalIndex::Node {
  using Key = std::tuple<const void*, StackId, Use, Address, Count>;

  Key key() const { return {thread, call.site.stack, use, buffer.address, buffer.bytes()}; }

  const void* thread;
  Buffer buffer;
  Use use;
  Name name;
  Call call;
  ClockEpoch end;
  VectorClock known;
};

class ThreadBuffers {
 public:
  void begin_team(Count team) {
    if (std::exchange(team_, team) != team) clear();
  }

  void for_each_near(Interval memory, absl::FunctionRef<void(const ThreadBuffer&)> visit) {
    if (index_.empty()) return;
    index_.search(StridedInterval::of(memory), [&](IntervalIndex::Node& node) {
      visit(static_cast<ThreadBuffer&>(node));
      return false;
    });
  }

  void add(const ThreadBuffer& buffer) {
    erase(buffer.key());
    if (buffers_.size() == kMostThreadBuffers) {
      note_unchecked(Unchecked::kThreadBuffers);
      clear();
    }
    index_.insert(buffers_.emplace(buffer.key(), buffer).first->second);
  }

  void forget(Interval memory) {
    if (index_.empty()) return;
    std::vector<ThreadBuffer::Key> keys;
    auto collect = [&](IntervalIndex::Node& node) {
      if (first_common(node.interval, StridedInterval::of(memory)))
        keys.push_back(static_cast<ThreadBuffer&>(node).key());
      return false;
    };
    index_.search(StridedInterval::of(memory), collect, INT64_MAX);
    for (const ThreadBuffer::Key& key : keys) erase(key);
  }

 private:
  void erase(const ThreadBuffer::Key& key) {
    const auto found = buffers_.find(key);
    if (found == buffers_.end()) return;
    index_.erase(found->second);
    buffers_.erase(found);
  }

  void clear() {
    index_ = {};
    buffers_.clear();
  }

  Count team_ = 0;
  std::map<ThreadBuffer::Key, ThreadBuffer> buffers_;
  IntervalIndex index_;
};

bool may_be_ordered(const ThreadBuffer& earlier, const VectorClock& later) {
  return later.includes(earlier.end) || has_outside_input_since(earlier.known, later) || has_shared_memory_in(later) ||
         may_share_memory();
}

// The calls are shown in an order that does not depend on which ended first.
void report_shared(const ThreadBuffer& one, const ThreadBuffer& other) {
  auto rank_of = [](const ThreadBuffer& each) { return std::pair(each.use != Use::kWrite, locate(each.call).stack); };
  const auto [first, second] = std::minmax(&one, &other, [&](auto* a, auto* b) { return rank_of(*a) < rank_of(*b); });
  Problem problem = problem::ThreadBuffer{first->name.text(), first->call.site.function->name, second->name.text(),
                                          second->call.site.function->name};
  problem.show(role::kWritten, first->call);
  problem.show(second->use == Use::kWrite ? role::kWritten : role::kRead, second->call);
  report(std::move(problem));
}

}  // namespace

void check_against_other_threads(std::span<const BufferUse> uses, const VectorClock& at_start) {
  // Without the heap tracker, a block that is freed and allocated again would count as the same memory.
  const std::optional<Count> team = outermost_team();
  if (!team || !is_tracking_heap() || !LogicalThread::watches_inputs) return;
  auto& buffers = singleton<ThreadBuffers>();
  buffers.begin_team(*team);
  LogicalThread& thread = LogicalThread::current();
  const ClockEpoch end = thread.now();
  // Synchronization that could not be seen may have become known during the call.
  const bool is_order_known = !LogicalThread::has_unseen_synchronization;
  for (const BufferUse& use : uses) {
    if (use.placement.has_finding || use.buffer.bytes() == 0) continue;
    const Interval hull = hull_of(use.buffer);
    watch_heap_block(hull.begin);
    const ThreadBuffer own{IntervalIndex::Node(StridedInterval::of(hull)),
                           this_thread_tag(),
                           use.buffer,
                           use.use,
                           use.name,
                           current_call(),
                           end,
                           thread.known()};
    std::vector<ThreadBuffer> conflicts;
    buffers.for_each_near(hull, [&](const ThreadBuffer& other) {
      const bool may_conflict = other.thread != own.thread && (own.use == Use::kWrite || other.use == Use::kWrite);
      if (may_conflict && is_order_known && !may_be_ordered(other, at_start) && shared_byte(own.buffer, other.buffer))
        conflicts.push_back(other);
    });
    buffers.add(own);
    for (const ThreadBuffer& other : conflicts) report_shared(own, other);
  }
}

void forget_thread_buffers(Interval released) {
  singleton<ThreadBuffers>().forget(released);
}

}  // namespace strictmpi::checks
