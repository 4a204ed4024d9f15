#include "exploration/event_graph.h"

#include <algorithm>

#include "runtime/base/hash.h"

namespace strictmpi::exploration {
namespace {

using EventType = TraceEvent::Type;

MessageKey with_tag(MessageKey address, int tag) {
  address.tag = tag;
  return address;
}

MessageKey with_any_source(MessageKey address) {
  address.source = kAnySource;
  return address;
}

class GraphBuilder {
 public:
  explicit GraphBuilder(EventGraph& graph) : graph_(graph) {}

  void add(const TraceEvent& event, int index);
  void finish();

 private:
  struct Rank {
    std::vector<int> operations;
    std::vector<Candidate> candidates;
    // The candidates of the last decision, the rank's last node and the event of that.
    std::pair<int, int> decided = {};
    Node latest = kMissing;
    int latest_event = 0;
    int latest_access = kNone;
    StackId latest_site = 0;
    int phase = 0;
  };

  struct Target {
    Node latest = kMissing;
    std::map<int, std::size_t> applied;
  };

  Rank& rank() { return ranks_[event_->rank]; }
  int operation_index();
  Operation& operation() { return graph_.operations[operation_index()]; }
  Node released(std::uint64_t key) const { return releases_.contains(key) ? releases_.at(key) : kMissing; }

  void depend_on(Cause cause) {
    if (cause.node != kMissing) graph_.causes.push_back(cause);
  }
  // These functions end a node, which has the causes that were given since the last.
  Node end_node(int rank = kNone);
  Node end_call();

  void add_send();
  void add_post();
  void add_match();
  void add_cancellation();
  void add_completion();
  void add_decision();
  void add_release(std::uint64_t key, Node node);
  void add_issue();
  void add_application();
  void add_choice();
  int next_message(const MessageKey& address);

  EventGraph& graph_;
  const TraceEvent* event_ = nullptr;
  int event_index_ = 0;
  std::vector<Rank> ranks_;
  absl::flat_hash_map<std::uint64_t, Node> releases_;
  absl::flat_hash_map<std::uint64_t, Target> targets_;
};

int GraphBuilder::operation_index() {
  std::vector<int>& operations = rank().operations;
  if (event_->operation >= operations.size()) operations.resize(event_->operation + 1, kNone);
  int& index = operations[event_->operation];
  if (index != kNone) return index;
  graph_.operations.emplace_back();
  return index = static_cast<int>(graph_.operations.size()) - 1;
}

Node GraphBuilder::end_node(int rank) {
  graph_.rank_of.push_back(rank);
  graph_.first_cause.push_back(static_cast<int>(graph_.causes.size()));
  return graph_.size() - 1;
}

// How the program orders its threads is not known, so a rank's calls count as ordered in the way that they have run.
Node GraphBuilder::end_call() {
  depend_on({rank().latest});
  rank().latest_event = event_index_;
  return rank().latest = end_node(event_->rank);
}

void GraphBuilder::add_send() {
  const MessageKey address{event_->peer, event_->key, event_->source, event_->tag};
  const auto index = static_cast<int>(graph_.messages.size());
  graph_.messages.push_back({address, event_->rank, end_call(), operation_index(), event_->is_special});
  graph_.has_standard_sends |= !event_->is_special;
  operation().message = index;
  for (const int tag : {address.tag, kAnyTag}) {
    std::vector<int>& queue = graph_.queues[with_tag(address, tag)].messages;
    if (queue.empty()) graph_.sources[with_any_source(with_tag(address, tag))].push_back(address.source);
    queue.push_back(index);
  }
}

void GraphBuilder::add_post() {
  const MessageKey wanted{event_->rank, event_->key, event_->source, event_->tag};
  const auto index = static_cast<int>(graph_.receives.size());
  graph_.receives.push_back({wanted, end_call(), !event_->is_special, rank().phase});
  operation().receive = index;
  if (!event_->is_special) graph_.receives_by_pattern[wanted].push_back(index);
}

// Messages with one address are matched in order. One from another job is not in the trace.
int GraphBuilder::next_message(const MessageKey& address) {
  const auto found = graph_.queues.find(address);
  if (found == graph_.queues.end()) return kNone;
  EventGraph::Queue& queue = found->second;
  for (; queue.first_unmatched < queue.messages.size(); ++queue.first_unmatched) {
    const int index = queue.messages[queue.first_unmatched];
    if (graph_.messages[index].receive == kNone && !graph_.messages[index].is_cancelled) return index;
  }
  return kNone;
}

void GraphBuilder::add_match() {
  const int receive_index = operation().receive;
  if (receive_index == kNone) return;
  Receive& receive = graph_.receives[receive_index];
  const MessageKey address{event_->rank, event_->key, event_->source, event_->tag};
  depend_on({receive.posted});
  // The receives that were posted earlier and match the message have ended before.
  for (const MessageKey& pattern : {address, with_tag(address, kAnyTag)}) {
    for (const MessageKey& each : {pattern, with_any_source(pattern)}) {
      if (const Receive* earlier = graph_.receive_before(each, receive.posted)) depend_on({earlier->ended});
    }
  }
  receive.message = next_message(address);
  if (receive.message != kNone) {
    depend_on({graph_.messages[receive.message].sent});
    // So has the one that took the sender's previous message, if this receive matches that.
    const std::vector<int>& queue = graph_.queues.at(with_tag(address, receive.wanted.tag)).messages;
    const auto position = std::ranges::lower_bound(queue, receive.message);
    const int taker = position == queue.begin() ? kNone : graph_.messages[*std::prev(position)].receive;
    if (taker != kNone) depend_on({graph_.receives[taker].ended});
  }
  receive.ended = end_node();
  operation().enablers.push_back({receive.ended});
  if (receive.message == kNone || !receive.takes_message) return;
  Message& message = graph_.messages[receive.message];
  message.receive = receive_index;
  if (message.is_synchronous) graph_.operations[message.operation].enablers.push_back({receive.ended});
}

void GraphBuilder::add_cancellation() {
  Operation& cancelled = operation();
  cancelled.enablers.push_back({cancelled.cancelled});
  if (cancelled.receive != kNone) graph_.receives[cancelled.receive].ended = cancelled.cancelled;
  if (cancelled.receive == kNone && cancelled.message != kNone) graph_.messages[cancelled.message].is_cancelled = true;
}

void GraphBuilder::add_completion() {
  Operation& completed = operation();
  if (completed.is_collective && completed.completed == kMissing) ++rank().phase;
  for (const Cause enabler : completed.enablers) depend_on(enabler);
  const Node node = end_call();
  completed.completed = std::min(completed.completed, node);
}

void GraphBuilder::add_decision() {
  const auto begin = static_cast<int>(graph_.candidates.size());
  std::ranges::copy(rank().candidates, std::back_inserter(graph_.candidates));
  rank().candidates.clear();
  rank().decided = {begin, static_cast<int>(graph_.candidates.size())};
  rank().latest_site = event_->detail;
  end_call();
}

void GraphBuilder::add_release(std::uint64_t key, Node node) {
  depend_on({node});
  depend_on({released(key)});
  releases_[key] = end_node();
}

void GraphBuilder::add_issue() {
  graph_.accesses_by_target[event_->key][event_->rank].push_back(static_cast<int>(graph_.accesses.size()));
  graph_.accesses.push_back({*event_, end_call(), rank().latest_site});
}

void GraphBuilder::add_application() {
  Target& target = targets_[event_->key];
  const std::vector<int>& issued = graph_.accesses_by_target[event_->key][event_->peer];
  const std::size_t position = target.applied[event_->peer]++;
  rank().latest_access = position < issued.size() ? issued[position] : kNone;
  if (rank().latest_access == kNone) return;
  Access& access = graph_.accesses[rank().latest_access];
  depend_on({access.issued});
  depend_on({target.latest, kArrivalEdges});
  releases_[hash_of(event_->key, event_->peer)] = target.latest = access.applied = end_node();
}

void GraphBuilder::add_choice() {
  const int operation = event_->operation != 0 ? operation_index() : kNone;
  const auto [begin, end] = std::exchange(rank().decided, {});
  graph_.choices.push_back({event_->rank, static_cast<Count>(event_->key), event_->source, event_->detail,
                            rank().latest, operation, rank().latest_event, begin, end,
                            std::exchange(rank().latest_access, kNone)});
}

void GraphBuilder::add(const TraceEvent& event, int index) {
  event_ = &event;
  event_index_ = index;
  if (event.rank >= ranks_.size()) ranks_.resize(event.rank + 1);
  switch (event.type) {
    case EventType::kUnwritten:
      return;
    case EventType::kSend:
      return add_send();
    case EventType::kPost:
      return add_post();
    case EventType::kMatch:
      return add_match();
    case EventType::kCancel:
      operation().cancelled = end_call();
      return;
    case EventType::kCancelled:
      return add_cancellation();
    case EventType::kComplete:
      return add_completion();
    case EventType::kCandidate:
      return rank().candidates.push_back({operation_index(), event.source, event.is_special});
    case EventType::kDecision:
      return add_decision();
    case EventType::kRelease:
      return add_release(event.key, end_call());
    case EventType::kAcquire:
      depend_on({released(event.key)});
      end_call();
      return;
    case EventType::kAwait:
      graph_.has_collectives_that_may_leave_early |= event.is_special;
      operation().is_collective = true;
      if (released(event.key) != kMissing)
        operation().enablers.push_back({released(event.key), event.is_special ? kSynchronizationEdges : kCertainEdges});
      return;
    case EventType::kIssue:
      return add_issue();
    case EventType::kApply:
      return add_application();
    case EventType::kTurn:
      end_call();
      return;
    case EventType::kChoice:
      return add_choice();
    case EventType::kLeftEarly:
      graph_.early_collectives.emplace_back(event.rank, event.detail);
      return;
  }
}

void GraphBuilder::finish() {
  graph_.ranks = static_cast<int>(ranks_.size());
  for (auto& [address, queue] : graph_.queues) {
    std::erase_if(queue.messages, [this](int index) { return graph_.messages[index].is_cancelled; });
    Node last = 0;
    for (const int index : queue.messages) {
      const int receive = graph_.messages[index].receive;
      queue.taken_by.push_back(last = std::max(last, receive == kNone ? kMissing : graph_.receives[receive].posted));
    }
  }
}

}  // namespace

EventGraph::EventGraph(std::span<const TraceEvent> events) {
  GraphBuilder builder(*this);
  for (int index = 0; index < std::ssize(events); ++index) builder.add(events[index], index);
  builder.finish();
}

const Receive* EventGraph::receive_before(const MessageKey& pattern, Node node) const {
  const auto found = receives_by_pattern.find(pattern);
  if (found == receives_by_pattern.end()) return nullptr;
  const auto later =
      std::ranges::lower_bound(found->second, node, {}, [this](int index) { return receives[index].posted; });
  return later == found->second.begin() ? nullptr : &receives[*std::prev(later)];
}

}  // namespace strictmpi::exploration
