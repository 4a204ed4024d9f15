#include "checks/hangs/loop_simulation.h"

#include <bit>
#include <csignal>

#include "checks/hangs/isolation.h"
#include "checks/threads/blocked_threads.h"
#include "runtime/base/descriptor.h"
#include "runtime/base/valgrind.h"
#include "runtime/progress/wait.h"
#include "runtime/scheduler/scheduler.h"

namespace strictmpi::checks {
namespace {

constexpr Count kMostPolls = 1 << 12;

// The copy's scheduler, which has every poll fail. It looks for a repeated state by Brent's method: the state is saved
// at each poll whose number is a power of two.
class FailingScheduler final : public Scheduler {
 public:
  explicit FailingScheduler(int answer_pipe) : answer_pipe_(answer_pipe), first_call_(current_call()) {}

  OperationId begin_operation(bool /*can_compete*/) override { give_up_in_isolation(); }
  OperationId end_probe(bool /*has_found*/) override { return {}; }
  bool has_turn() override { return true; }
  bool is_following() const override { return true; }
  ChoicePoint next_point(ChoiceKind /*kind*/, std::uint32_t /*signature*/) override { return {}; }
  ChoicePoint next_access(Count /*window_number*/) override { give_up_in_isolation(); }
  void note(const ChoicePoint& /*point*/, std::span<const int> values, Site /*site*/, OperationId /*id*/) override {
    if (!values.empty()) give_up_in_isolation();
  }

  Decision decide(const ChoicePoint& /*point*/, bool is_poll) override {
    if (!is_poll || ++loop_.polls > kMostPolls) give_up_in_isolation();
    loop_.repeats_current_call &= is_first_call_again();
    const bool saves = std::has_single_bit(static_cast<std::uint64_t>(loop_.polls));
    if (has_saved_state(ActiveCall::current->frame(), saves))
      answer_from_isolation(answer_pipe_, std::as_bytes(std::span(&loop_, 1)));
    return {.must_fail = true};
  }

 private:
  bool is_first_call_again() const {
    const Call& call = current_call();
    const std::size_t count = call.site.function->parameters.size();
    return call.site.function == first_call_.site.function && call.site.stack == first_call_.site.stack &&
           std::ranges::equal(std::span(call.arguments).first(count), std::span(first_call_.arguments).first(count));
  }

  const int answer_pipe_;
  const Call first_call_;
  EndlessLoop loop_;
};

// A server's loop can end by a signal that asks it to.
bool can_be_interrupted() {
  constexpr int kRequestsToEnd[] = {SIGINT, SIGTERM, SIGHUP, SIGCONT, SIGWINCH};
  return handles_a_waking_signal() || std::ranges::any_of(kRequestsToEnd, handles_signal) ||
         !are_other_threads_blocked({this_thread_id()});
}

void become_copy(int answer_pipe, const IsolationPlan& plan) {
  // The scheduler has to lie in the library's own data, which is no part of the state.
  static std::optional<FailingScheduler> failing;
  Scheduler::installed = &failing.emplace(answer_pipe);
  isolate(plan, answer_pipe);
}

}  // namespace

Simulation simulate_loop() {
  if (is_under_valgrind() || Unlocked::depth > 0 || can_be_interrupted()) return {};
  const std::optional<IsolationPlan> plan = plan_isolation();
  if (!plan) return {};
  ProcessCopy copy = copy_process();
  if (copy.is_copy) {
    become_copy(copy.pipe.release(), *plan);
    return {.is_copy = true};
  }
  EndlessLoop loop;
  if (read(copy.pipe.get(), &loop, sizeof loop) != sizeof loop) return {};
  return {.loop = loop};
}

}  // namespace strictmpi::checks
