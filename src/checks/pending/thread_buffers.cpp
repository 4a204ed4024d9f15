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
};

class ThreadBuffers {
 public:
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
      note_unchecked(Unchecked::kManyThreadBuffers);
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

  void clear() {
    index_ = {};
    buffers_.clear();
  }

  // The findings wait for the end of the team. The key has the stacks of the two calls.
  std::map<std::pair<StackId, StackId>, Problem> conflicts;

 private:
  void erase(const ThreadBuffer::Key& key) {
    const auto found = buffers_.find(key);
    if (found == buffers_.end()) return;
    index_.erase(found->second);
    buffers_.erase(found);
  }

  std::map<ThreadBuffer::Key, ThreadBuffer> buffers_;
  IntervalIndex index_;
};

// The calls are shown in an order that does not depend on which ended first.
Problem problem_of_sharing(const ThreadBuffer& one, const ThreadBuffer& other) {
  auto rank_of = [](const ThreadBuffer& each) { return std::pair(each.use != Use::kWrite, locate(each.call).stack); };
  const bool is_in_order = rank_of(one) < rank_of(other);
  const ThreadBuffer& first = is_in_order ? one : other;
  const ThreadBuffer& second = is_in_order ? other : one;
  Problem problem = problem::ThreadBuffer{first.name.text(), first.call.site.function->name, second.name.text(),
                                          second.call.site.function->name};
  problem.show(role::kWritten, first.call);
  problem.show(second.use == Use::kWrite ? role::kWritten : role::kRead, second.call);
  return problem;
}

void report_conflicts_of_team(bool is_order_fixed) {
  auto& buffers = singleton<ThreadBuffers>();
  buffers.clear();
  const auto conflicts = std::exchange(buffers.conflicts, {});
  if (!is_order_fixed || may_share_memory()) return note_unchecked(Unchecked::kThreadBuffers);
  for (const auto& [stacks, problem] : conflicts) report(problem);
}

// A receive writes only as much as its message has.
Buffer used_part(const BufferUse& use, const Status& status) {
  const bool is_receive = use.use == Use::kWrite && status.source != kAnySource;
  if (!is_receive || status.bytes >= use.buffer.bytes()) return use.buffer;
  return use.buffer.slice(0, status.bytes / use.buffer.layout->size());
}

}  // namespace

void check_against_other_threads(std::span<const BufferUse> uses, const Status& status, const VectorClock& at_start) {
  // Without the heap tracker, a block that is freed and allocated again would count as the same memory.
  if (!is_in_outermost_team() || !is_tracking_heap() || !LogicalThread::watches_inputs)
    return note_unchecked(Unchecked::kThreadBuffers);
  after_outermost_team = report_conflicts_of_team;
  auto& buffers = singleton<ThreadBuffers>();
  const ClockEpoch end = LogicalThread::current().now();
  for (const BufferUse& use : uses) {
    const Buffer used = used_part(use, status);
    if (use.placement.has_finding || used.bytes() == 0) continue;
    const Interval hull = hull_of(used);
    watch_heap_block(hull.begin);
    const ThreadBuffer own{IntervalIndex::Node(StridedInterval::of(hull)),
                           this_thread_tag(),
                           used,
                           use.use,
                           use.name,
                           current_call(),
                           end};
    buffers.for_each_near(hull, [&](const ThreadBuffer& other) {
      const std::pair<StackId, StackId> stacks = std::minmax(own.call.site.stack, other.call.site.stack);
      const bool may_conflict = other.thread != own.thread && (own.use == Use::kWrite || other.use == Use::kWrite);
      if (!may_conflict || at_start.includes(other.end) || buffers.conflicts.contains(stacks)) return;
      if (shared_byte(used, other.buffer)) buffers.conflicts.emplace(stacks, problem_of_sharing(own, other));
    });
    buffers.add(own);
  }
}

void forget_thread_buffers(Interval released) {
  singleton<ThreadBuffers>().forget(released);
}

}  // namespace strictmpi::checks
