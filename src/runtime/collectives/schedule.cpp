#include "runtime/collectives/schedule.h"

#include "generated/catalogue.h"
#include "runtime/p2p/receive.h"
#include "runtime/p2p/send.h"
#include "runtime/progress/engine.h"

namespace strictmpi {

Schedule::Schedule(Terms&& terms, Datatype* type)
    : Request(&terms.comm), Agreement(std::move(terms)), comm_(this->terms().comm), type_(type) {
  note_maker();
}

void Schedule::carry_or_plan(const Buffer& input, const Buffer& output, Count bytes, Plan plan) {
  const bool runs_programs_code = terms().op && !terms().op->builtin;
  if (bytes > kMaxCargoBytes || runs_programs_code) return plan(*this, input, output);
  input_ = input;
  output_ = output;
  fallback_ = plan;
  is_carried_ = true;
}

void Schedule::plan_with_fallback(const Buffer& input, const Buffer& output, Plan plan, Plan fallback) {
  input_ = input;
  output_ = output;
  fallback_ = fallback;
  plan(*this, input, output);
}

Route Schedule::route(int rank) const {
  return {terms().comm, rank, static_cast<int>(number() % kTagUpperBound), Channel::kCollective};
}

void Schedule::send(const Buffer& data, int rank) {
  steps_.emplace_back(make_send(SendMode::kInternal, data, route(rank)));
}

void Schedule::receive(const Buffer& buffer, int rank) {
  steps_.emplace_back(make_receive(buffer, route(rank)));
}

void Schedule::join() {
  steps_.emplace_back(Join{});
}

void Schedule::copy(const Buffer& from, const Buffer& to) {
  steps_.emplace_back(Copy{from, to});
}

void Schedule::reduce(const Buffer& in, const Buffer& inout) {
  steps_.emplace_back(Reduce{in, inout});
}

Buffer Schedule::scratch_bytes(Count bytes) {
  return scratch_like(Buffer::of_bytes(nullptr, bytes));
}

STRICTMPI_HOT void Schedule::begin() {
  const Ref<Request> kept = this;
  is_beginning_ = true;
  begin_agreement(made(), is_carried_ ? input_ : Buffer());
  is_beginning_ = false;
}

bool Schedule::may_proceed() {
  preceding_ = others_past();
  return admits_data(0);
}

STRICTMPI_HOT void Schedule::agreed(Bytes cargo) {
  if (!may_proceed()) return complete();
  if (!is_carried_) return run_steps();
  output_.unpack(0, output_.bytes(), cargo.data());
  complete();
}

void Schedule::disagreed(Verdict verdict) {
  if (verdict.problem) mismatch_ = std::make_shared<Problem>(std::move(*verdict.problem));
  if (verdict.is_refused) fail(*mismatch_);
  if (!may_proceed() || verdict.is_refused) return complete();
  if (const Plan plan = std::exchange(fallback_, nullptr)) {
    is_carried_ = false;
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
  if (is_blocking) terms().comm.busy_in = &made();
}

Outcome Schedule::collect() {
  if (terms().comm.busy_in == &made()) terms().comm.busy_in = nullptr;
  return Request::collect();
}

void Schedule::list_needs(Needs& needs) const {
  const RankRange everyone = terms().everyone();
  needs.push_back({NeedKind::kCollective, &terms().comm, everyone, number(), terms().essential.value_or(everyone),
                   &made(), Channel::kCollective});
}

[[gnu::noinline]] void Schedule::resume() {
  for (; next_step_ < steps_.size(); ++next_step_) {
    const Step& step = steps_[next_step_];
    if (running_ > 0 && !std::holds_alternative<Ref<Request>>(step)) break;
    std::visit([this](const auto& work) { perform(work); }, step);
  }
  is_suspended_ = running_ > 0;
  if (!is_suspended_) complete();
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

// Data that does not fit follows from an error that has been told.
void Schedule::fail_step(Problem problem) {
  if (mismatch_ && mismatch_->entry->severity == Severity::kError) {
    const ErrorClass error_class = problem.error_class;
    problem = *mismatch_;
    problem.error_class = error_class;
  }
  fail(std::move(problem));
}

void Schedule::child_completed(Request& child) {
  // The rest still runs after an error, so that the other ranks are not left waiting.
  if (const Outcome outcome = child.collect(); outcome.error) fail_step(*outcome.error);
  if (--running_ == 0 && std::exchange(is_suspended_, false)) engine().resume_later(*this);
}

}  // namespace strictmpi
