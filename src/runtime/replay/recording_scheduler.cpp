#include "runtime/replay/recording_scheduler.h"

#include <bit>

#include "generated/roles.h"
#include "runtime/base/hash.h"
#include "runtime/base/hash_tables.h"
#include "runtime/buffering/free_choices.h"
#include "runtime/config/launch.h"
#include "runtime/config/timeouts.h"
#include "runtime/progress/engine.h"
#include "runtime/replay/choice_writer.h"
#include "runtime/replay/script.h"
#include "runtime/replay/starvation.h"
#include "runtime/replay/thread_numbers.h"
#include "runtime/state/job.h"
#include "runtime/state/monitor_link.h"

namespace strictmpi {
namespace {

using protocol::Choice;
using protocol::kTurnStream;
using protocol::Stream;

struct StreamState {
  Count position = 0;
  Count objects = 0;
  // How often each poll has failed at this position, by its signature.
  HashMap<std::uint32_t, std::uint32_t> failures;
  Clock::time_point first_failure;
};

protocol::Choices choices_of(const protocol::Plan& plan) {
  protocol::Choices choices;
  protocol::append_choices(plan.choices, choices);
  return choices;
}

// The position of a receive or a send has been passed when the operation started.
bool ends_its_position(ChoiceKind kind) {
  return kind != ChoiceKind::kReceive && kind != ChoiceKind::kCancel;
}

class RecordingScheduler final : public Scheduler {
 public:
  RecordingScheduler(const protocol::Plan& plan, void (*resume)()) : script_(choices_of(plan)), resume_(resume) {
    policies = plan.policies;
    is_following_ = plan.is_prescriptive;
    is_tracing = plan.trace_offset != 0;
    if (is_tracing) trace_ = job_memory().map(plan.trace_offset, sizeof(protocol::Trace));
    if (plan.starvation_timeout > 0) starvation_.emplace(std::chrono::microseconds(plan.starvation_timeout));
  }

  OperationId begin_operation(bool can_compete) override {
    if (OperationsOfCheck::are_starting) return begin_without_position();
    // A plain recording of one thread has only to count, and is on the path of every message.
    const bool only_counts =
        !is_following_ && !is_tracing && !has_rival_threads_ && this_thread_tag() == job().main_thread;
    if (!only_counts) return begin_as_planned(can_compete);
    if (!job().is_finalizing) ++turns_.position;
    const OperationId operation{main_thread_.position, ++operations_, 0};
    advance(main_thread_);
    return operation;
  }

  STRICTMPI_RARE OperationId begin_without_position() {
    if (is_tracing) show_as_busy();
    const Stream thread = number_of_this_thread();
    return {state_of(thread).position, ++operations_, thread};
  }

  [[gnu::noinline]] OperationId begin_as_planned(bool can_compete) {
    if (is_tracing) show_as_busy();
    if (!job().is_finalizing) {
      if (starvation_ && can_compete) starvation_->wait_for_other_ranks();
      if (is_following_) engine().wait_until([this] { return has_turn(); });
      take_turn();
    }
    const Stream thread = number_of_this_thread();
    StreamState& state = state_of(thread);
    // The operation's own choice, if it has one, is looked up after this.
    check_nothing_is_skipped(thread, state.position);
    const OperationId operation{state.position, ++operations_, thread};
    advance(state);
    return operation;
  }

  OperationId end_probe(bool has_found) override {
    if (has_found) take_turn();
    return {.serial = ++operations_};
  }

  bool has_turn() override {
    if (!is_following_ || !script_.reaches(kTurnStream, turns_.position)) return true;
    const std::span<const Choice> listed = script_.find(next_turn()).outcomes;
    return number_of_this_thread() == (listed.empty() ? 0 : listed.front().value);
  }

  std::uint64_t name_new_object() override {
    const Stream thread = number_of_this_thread();
    return hash_of(thread, ++state_of(thread).objects);
  }

  ChoicePoint next_point(ChoiceKind kind, std::uint32_t signature) override {
    if (starvation_) starvation_->wait_for_other_ranks();
    const Stream thread = number_of_this_thread();
    const Count position = state_of(thread).position;
    check_nothing_is_skipped(thread, position);
    return {position, signature, thread, kind};
  }

  ChoicePoint next_access(Count window_number) override {
    const auto stream = static_cast<Stream>(protocol::kFirstWindowStream | window_number);
    return {state_of(stream).position, 0, stream, ChoiceKind::kAccess};
  }

  Decision decide(const ChoicePoint& point, bool is_poll) override {
    if (!is_following_) return {};
    const Script::Entry entry = script_.find(point);
    if (is_poll && must_fail(point, entry)) {
      // A failure that the plan counts is progress. Any other may mean that the program has diverged.
      failures_left_ = std::max(Count{entry.failures} - failures_at(point) - 1, Count{0});
      if (entry.outcomes.empty()) {
        engine().poll([] { return false; }, no_edges);
      } else {
        engine().progress();
        engine().note_successful_poll();
      }
      return {.must_fail = true};
    }
    Decision decision;
    for (const Choice& outcome : entry.outcomes) decision.values.push_back(outcome.value);
    return decision;
  }

  STRICTMPI_HOT void note(const ChoicePoint& point, std::span<const int> values, Site site,
                          OperationId operation) override {
    if (values.empty()) return note_failure(point, site, operation);
    if (is_following_) script_.note_taken(point);
    trace_choices(values.size(), site, operation);
    std::uint32_t failures = 0;
    if (ends_its_position(point.kind)) {
      StreamState& state = state_of(point.stream);
      failures = failures_at(point);
      advance(state);
    }
    for (const int value : values) writer_.write({point, failures, value});
  }

  bool has_failed_before(const ChoicePoint& point) override { return failures_at(point) > 0; }
  bool is_following() const override { return is_following_; }
  Count choices_left() const override {
    const Count outcomes = is_following_ ? script_.outcomes_left() : 0;
    return outcomes > 0 ? outcomes + failures_left_ : 0;
  }

  void stop_following() override {
    if (!std::exchange(is_following_, false)) return;
    resume_();
    engine().wake_waiters();
  }

  void diverge(ChoiceKind expected) override {
    notify_monitor(protocol::Diverged{locate(current_call(), role::kDefault), expected});
    stop_following();
  }

  void trace(TraceEvent event, Site site) override {
    auto& trace = *reinterpret_cast<protocol::Trace*>(trace_.get());
    if (site.function != nullptr) {
      event.detail = site.stack;
      if (described_sites_.insert(site.stack).second)
        notify_monitor(protocol::ChoiceSite{site.stack, locate(Call(site))});
    }
    event.rank = job_rank();
    event.thread = ActiveCall::current != nullptr ? number_of_this_thread() : 0;
    const Count index = trace.size++;
    if (index < protocol::Trace::kCapacity) trace.events[index] = event;
  }

  void note_idle() override {
    if (is_tracing) show_as_idle();
  }

  void finalize() override {
    if (const auto expected = is_following_ ? script_.unused_outcome() : std::nullopt) diverge(*expected);
  }

 private:
  StreamState& state_of(Stream stream) {
    if (stream == 0) return main_thread_;
    return stream == kTurnStream ? turns_ : other_streams_[stream];
  }

  static void advance(StreamState& state) {
    ++state.position;
    if (!state.failures.empty()) state.failures.clear();
  }

  void check_nothing_is_skipped(Stream thread, Count position) {
    if (const auto skipped = is_following_ ? script_.advance(thread, position) : std::nullopt) diverge(*skipped);
  }

  ChoicePoint next_turn() const { return {turns_.position, 0, kTurnStream, ChoiceKind::kTurn}; }

  // A turn that is not logged is the main thread's. Exploration needs those too, to let another thread go first.
  void take_turn() {
    const int thread = number_of_this_thread();
    has_rival_threads_ |= (thread != 0 || is_tracing) && threads_are_concurrent();
    const bool is_planned = is_following_ && !script_.find(next_turn()).outcomes.empty();
    if (!has_rival_threads_ && !is_planned) return advance(turns_);
    trace_order(EventType::kTurn, 0);
    note(next_turn(), {&thread, 1}, current_call().site, {});
    engine().wake_waiters();
  }

  std::uint32_t failures_at(const ChoicePoint& point) {
    const auto& failures = state_of(point.stream).failures;
    const auto found = failures.find(point.signature);
    return found == failures.end() ? 0 : found->second;
  }

  bool must_fail(const ChoicePoint& point, const Script::Entry& entry) {
    const std::uint32_t failures = failures_at(point);
    if (!entry.outcomes.empty()) return failures < entry.failures;
    if (script_.reaches(point.stream, point.position)) return true;
    constexpr std::uint32_t kLeastFailures = 3;
    const bool has_failed_for_a_while = entry.failures == protocol::kFailForAWhile && failures >= kLeastFailures &&
                                        Clock::now() - state_of(point.stream).first_failure > timeout::kFailingPoll;
    return failures < entry.failures && !has_failed_for_a_while;
  }

  void note_failure(const ChoicePoint& point, Site site, OperationId operation) {
    constexpr std::uint32_t kMostFailures = 1U << 31;
    StreamState& state = state_of(point.stream);
    if (state.failures.empty() && is_following_) state.first_failure = Clock::now();
    std::uint32_t& failures = state.failures[point.signature];
    if (failures == kMostFailures || !std::has_single_bit(++failures)) return;
    trace_choices(1, site, operation);
    writer_.write({point, 2 * failures - 1, protocol::kNotYet});
  }

  void trace_choices(std::size_t count, Site site, OperationId operation) {
    if (!is_tracing) return;
    trace({.type = EventType::kChoice,
           .operation = operation.serial,
           .source = static_cast<int>(count),
           .key = static_cast<std::uint64_t>(writer_.written())},
          site);
  }

  Script script_;
  void (*const resume_)();
  bool is_following_;
  // For the latest poll that had to fail.
  Count failures_left_ = 0;
  ChoiceWriter writer_;
  std::optional<Starvation> starvation_;

  StreamState main_thread_;
  StreamState turns_;
  HashMap<Stream, StreamState> other_streams_;
  bool has_rival_threads_ = false;
  std::uint32_t operations_ = 0;

  Mapping trace_;
  HashSet<StackId> described_sites_;
};

}  // namespace

void install_recording_scheduler(const protocol::Plan& plan, void (*resume)()) {
  Scheduler::installed = new RecordingScheduler(plan, resume);
}

}  // namespace strictmpi
