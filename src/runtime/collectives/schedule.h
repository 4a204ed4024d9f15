// The request of a collective. A run begins with the consistency round, and then performs this rank's list of steps:
// sends, receives, copies and reductions. The list is planned in advance, and can be run any number of times. Steps run
// only on the program's threads, since a reduction may call the program's operation.
#pragma once

#include <variant>

#include "runtime/collectives/consistency_round.h"
#include "runtime/collectives/input_copy.h"
#include "runtime/collectives/scratch.h"
#include "runtime/p2p/route.h"
#include "runtime/requests/request.h"

namespace strictmpi {

// Consecutive sends and receives run concurrently. Every other step, including join(), first waits for those before it.
class Schedule : public Request, public ConsistencyRound {
 public:
  using Plan = void (*)(Schedule& schedule, const Buffer& input, const Buffer& output);

  // `type` is the datatype of the elements that the collective's operation reduces.
  explicit Schedule(CollectiveArguments&& arguments, Datatype* type = nullptr);

  STRICTMPI_HOT ~Schedule() override = default;

  int rank() const { return arguments().rank(); }
  int size() const { return arguments().size(); }
  // Whether the plan has to let each rank wait only for those whose data it needs.
  bool may_leave_early() const {
    return collectives_leave_early() && arguments().essential && !arguments().comm.is_inter();
  }
  // Only a reduction has an element layout.
  const LayoutRef& element_layout() const { return type_->layout; }

  // Ranks that disagree on the size of their data can have chosen different algorithms. So each of the next two
  // functions takes a plan that suits any size, which all ranks fall back on after a mismatch.

  // Piggybacks the data on the consistency round if it can, and otherwise uses `plan`. `input` is empty at a rank that
  // gives nothing, `output` at one that gets nothing, and `bytes` is the same for all.
  void piggyback_or_plan(const Buffer& input, const Buffer& output, Count bytes, Plan plan);
  void plan_with_fallback(const Buffer& input, const Buffer& output, Plan plan, Plan fallback);
  bool has_fallen_back() const { return has_fallen_back_; }

  // Each of these functions appends one step.
  void send(const Buffer& data, int rank);
  void receive(const Buffer& buffer, int rank);
  void join();
  void copy(const Buffer& from, const Buffer& to);
  // The step computes inout = in op inout.
  void reduce(const Buffer& in, const Buffer& inout);

  // Says that the latest such step, if there is one, gives the result of the whole reduction.
  void mark_final_reduction();

  // Scratch memory lives as long as the schedule.
  Buffer scratch_like(const Buffer& model) { return scratch_.shaped_like(model); }
  Buffer scratch_bytes(Count bytes);

  friend Ref<Schedule> with_input_copy(Ref<Schedule> schedule, InputCopy& input) {
    schedule->input_copy_ = std::make_unique<InputCopy>(std::move(input));
    schedule->can_be_repeated_ = false;
    return schedule;
  }

  void resume() override;
  void await() override;
  const Outcome& collect() override;
  void list_edges(WaitForEdges& wait_edges) const override;
  bool must_be_completed() const override { return true; }

 private:
  struct Join {};
  struct Copy {
    Buffer from;
    Buffer to;
  };
  struct Reduce {
    Buffer in;
    Buffer inout;
    bool is_final = false;
  };
  using Step = std::variant<Ref<Request>, Join, Copy, Reduce>;

  void add(Step step);
  void begin() override;
  bool can_compete() const override { return false; }
  void agreed(Bytes payload) override;
  void disagreed(Verdict verdict) override;
  bool may_proceed();
  void pass_on_description(Bytes description) const;
  void begin_without_waiting_for_round();
  void end_round_in_background();
  void trace_start() const;
  void trace_dependencies() const;
  void run_steps();
  void child_completed(Request& child) override;
  void fail_step(Problem problem);
  Route route(int rank) const;
  void perform(const Ref<Request>& transfer);
  void perform(Join /*step*/) {}
  void perform(const Copy& step);
  void perform(const Reduce& step) { arguments().op->apply(step.in, step.inout, *type_, made(), step.is_final); }

  // Keeps the communicator alive, which need not be the request's owner().
  const Ref<Comm> comm_;
  const Ref<Datatype> type_;
  // `input_` and `output_` are set only while there is a fallback.
  Buffer input_;
  Buffer output_;
  Plan fallback_ = nullptr;
  bool is_piggybacked_ = false;
  bool has_fallen_back_ = false;
  // The mismatch that the consistency round has found, for a collective that runs regardless.
  std::shared_ptr<Problem> mismatch_;
  std::vector<Step> steps_;
  Scratch scratch_;
  std::unique_ptr<InputCopy> input_copy_;
  std::size_t next_step_ = 0;
  int running_ = 0;
  bool is_suspended_ = false;
  bool is_beginning_ = false;
  // The run does not wait for its consistency round, and can outlast it or end before it.
  bool is_leaving_early_ = false;
  bool is_round_running_ = false;
};

}  // namespace strictmpi
