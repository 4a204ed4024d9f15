#include "runtime/collectives/schedule.h"

#include "generated/catalogue.h"
#include "runtime/p2p/receive.h"
#include "runtime/p2p/send.h"
#include "runtime/progress/engine.h"

namespace strictmpi {

Schedule::Schedule(CollectiveArguments&& arguments, Datatype* type)
    : Request(&arguments.comm), ConsistencyRound(std::move(arguments)), comm_(this->arguments().comm), type_(type) {
  record_creating_call();
  can_be_repeated_ = true;
}

void Schedule::piggyback_or_plan(const Buffer& input, const Buffer& output, Count bytes, Plan plan) {
  const bool runs_programs_code = arguments().op && !arguments().op->builtin;
  if (bytes > kMaxPayloadBytes || runs_programs_code || may_leave_early()) return plan(*this, input, output);
  input_ = input;
  output_ = output;
  fallback_ = plan;
  is_piggybacked_ = true;
}

void Schedule::plan_with_fallback(const Buffer& input, const Buffer& output, Plan plan, Plan fallback) {
  input_ = input;
  output_ = output;
  fallback_ = fallback;
  plan(*this, input, output);
}

Route Schedule::route(int rank) const {
  return {arguments().comm, rank, static_cast<int>(number() % kTagUpperBound), Channel::kCollective};
}

void Schedule::add(Step step) {
  steps_.push_back(std::move(step));
  // The tags of steps are those of one collective.
  can_be_repeated_ = false;
}

void Schedule::send(const Buffer& data, int rank) {
  add(make_send(SendMode::kInternal, data, route(rank)));
}

void Schedule::receive(const Buffer& buffer, int rank) {
  add(make_receive(buffer, route(rank)));
}

void Schedule::join() {
  add(Join{});
}

void Schedule::copy(const Buffer& from, const Buffer& to) {
  add(Copy{from, to});
}

void Schedule::reduce(const Buffer& in, const Buffer& inout) {
  add(Reduce{in, inout});
}

void Schedule::mark_final_reduction() {
  auto is_reduction = [](const Step& step) { return std::holds_alternative<Reduce>(step); };
  const auto last = std::find_if(steps_.rbegin(), steps_.rend(), is_reduction);
  if (last != steps_.rend()) std::get<Reduce>(*last).is_final = true;
}

Buffer Schedule::scratch_bytes(Count bytes) {
  return scratch_like(Buffer::of_bytes(nullptr, bytes));
}

STRICTMPI_HOT void Schedule::begin() {
  const Ref<Request> kept = this;
  if (input_copy_) input_copy_->take();
  is_beginning_ = true;
  if (is_tracing()) trace_start();
  is_leaving_early_ = may_leave_early() && !is_persistent;
  if (is_leaving_early_) {
    begin_without_waiting_for_round();
  } else {
    begin_consistency_round(made(), is_piggybacked_ ? input_ : Buffer());
  }
  is_beginning_ = false;
}

STRICTMPI_RARE void Schedule::begin_without_waiting_for_round() {
  add_reference();
  is_round_running_ = true;
  begin_consistency_round(made(), Buffer());
  may_write_data(0) ? run_steps() : complete();
}

STRICTMPI_RARE void Schedule::end_round_in_background() {
  is_round_running_ = false;
  drop_reference();
}

static std::uint64_t key_of_start(Context context, Count number, int rank) {
  return hash_of(context, number, rank);
}

STRICTMPI_RARE void Schedule::trace_start() const {
  const Count next = arguments().comm.next_collective();
  trace_order(EventType::kRelease, key_of_start(arguments().comm.context, next, kAnySource));
  if (arguments().essential) trace_order(EventType::kRelease, key_of_start(arguments().comm.context, next, rank()));
}

STRICTMPI_RARE void Schedule::trace_dependencies() const {
  const Context context = arguments().comm.context;
  const RankRange everyone = arguments().everyone();
  const bool always_waits = arguments().comm.is_inter() || is_persistent;
  const RankRange essential = always_waits ? everyone : arguments().essential.value_or(everyone);
  const bool needs_all = essential == everyone;
  if (!is_leaving_early_ || needs_all) {
    scheduler().trace({.type = EventType::kAwait,
                       .is_special = !needs_all,
                       .operation = operation().serial,
                       .key = key_of_start(context, number(), kAnySource)});
  }
  for (int each = essential.begin; !needs_all && each < essential.end; ++each)
    trace_order(EventType::kAwait, key_of_start(context, number(), each), operation());
  if (is_round_running_) scheduler().trace({.type = EventType::kLeftEarly}, made().site);
}

bool Schedule::may_proceed() {
  if (is_tracing()) trace_dependencies();
  completion_clock_ = others_clock();
  if (Ref<Dependency> dependency = has_releases() ? log_round(started_at_) : nullptr)
    dependencies_.push_back(std::move(dependency));
  return may_write_data(0);
}

STRICTMPI_RARE void Schedule::pass_on_description(Bytes description) const {
  const bool receives_broadcast = !arguments().op && !arguments().comm.is_inter() && arguments().root != rank();
  if (!receives_broadcast) return;
  observer().broadcast_described(arguments().received.for_each,
                                 {reinterpret_cast<const char*>(description.data()), description.size()}, made());
}

STRICTMPI_HOT void Schedule::agreed(Bytes payload) {
  if (is_leaving_early_) return end_round_in_background();
  if (!may_proceed()) return complete();
  const Count data_bytes = is_piggybacked_ ? output_.bytes() : 0;
  if (std::ssize(payload) > data_bytes) pass_on_description(payload.subspan(data_bytes));
  if (!is_piggybacked_) return run_steps();
  output_.unpack(0, output_.bytes(), payload.data());
  complete();
}

void Schedule::disagreed(Verdict verdict) {
  can_be_repeated_ = false;
  if (verdict.problem) mismatch_ = std::make_shared<Problem>(std::move(*verdict.problem));
  if (is_leaving_early_) return end_round_in_background();
  if (verdict.is_refused) fail(*mismatch_);
  if (!may_proceed() || verdict.is_refused) return complete();
  if (const Plan plan = std::exchange(fallback_, nullptr)) {
    is_piggybacked_ = false;
    has_fallen_back_ = true;
    steps_.clear();
    plan(*this, std::exchange(input_, {}), std::exchange(output_, {}));
  }
  run_steps();
}

void Schedule::run_steps() {
  next_step_ = 0;
  if (is_beginning_ || steps_.empty()) return resume();
  engine().resume_later(*this);
}

void Schedule::await() {
  const bool is_blocking = !is_held() && !has_parent();
  if (is_blocking) arguments().comm.busy_in = &made();
}

const Outcome& Schedule::collect() {
  if (arguments().comm.busy_in == &made()) arguments().comm.busy_in = nullptr;
  return Request::collect();
}

void Schedule::list_edges(WaitForEdges& wait_edges) const {
  if (is_leaving_early_) {
    for (const Step& step : steps_) {
      if (const auto* transfer = std::get_if<Ref<Request>>(&step)) add_edges(**transfer, wait_edges);
    }
    return;
  }
  const RankRange everyone = arguments().everyone();
  wait_edges.push_back({EdgeKind::kCollective, &arguments().comm, everyone, number(),
                        arguments().essential.value_or(everyone), &made(), Channel::kCollective});
}

[[gnu::noinline]] void Schedule::resume() {
  for (; next_step_ < steps_.size(); ++next_step_) {
    const Step& step = steps_[next_step_];
    if (running_ > 0 && !std::holds_alternative<Ref<Request>>(step)) break;
    std::visit([this](const auto& work) { perform(work); }, step);
  }
  is_suspended_ = running_ > 0;
  if (is_suspended_) return;
  if (is_leaving_early_ && is_tracing()) trace_dependencies();
  // The steps carry no clocks, so the order that they have created counts as one from outside MPI.
  if (is_leaving_early_) LogicalThread::add_outside_input();
  complete();
}

void Schedule::perform(const Ref<Request>& transfer) {
  ++running_;
  transfer->start(this);
}

void Schedule::perform(const Copy& step) {
  if (step.from.bytes() > step.to.bytes()) {
    fail_step(problem::MessageTruncated{step.from.bytes(), rank(), step.to.bytes(), {}});
  }
  strictmpi::copy(step.from, step.to);
}

// If the consistency round has reported an error, data that does not fit is a consequence of it, and no new finding.
void Schedule::fail_step(Problem problem) {
  if (mismatch_ && mismatch_->entry->severity == Severity::kError) {
    const ErrorClass error_class = problem.error_class;
    problem = *mismatch_;
    problem.error_class = error_class;
  }
  fail(problem);
}

void Schedule::child_completed(Request& child) {
  // The remaining steps still run after an error, so that the other ranks are not left waiting.
  if (const Outcome& outcome = child.collect(); outcome.error) fail_step(*outcome.error);
  if (--running_ == 0 && std::exchange(is_suspended_, false)) engine().resume_later(*this);
}

}  // namespace strictmpi
