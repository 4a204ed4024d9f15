#pragma once

#include <variant>

#include "runtime/collectives/agreement.h"
#include "runtime/collectives/scratch.h"
#include "runtime/p2p/route.h"
#include "runtime/requests/request.h"

namespace strictmpi {

// One rank's part in a collective: the agreement, and then a list of steps that can be run any number of times. Sends
// and receives run side by side until the next join(); every other step first waits for them.
class Schedule : public Request, public Agreement {
 public:
  using Plan = void (*)(Schedule& schedule, const Buffer& input, const Buffer& output);

  // `type` is that of the elements that the terms' operation reduces.
  explicit Schedule(Terms&& terms, Datatype* type = nullptr);

  STRICTMPI_HOT ~Schedule() override = default;

  int rank() const { return terms().rank(); }
  int size() const { return terms().size(); }
  // Of a reduction.
  const LayoutRef& element_layout() const { return type_->layout; }

  // Ranks that disagree on the size of their data can have chosen different ways to move it. So each of these has a
  // plan that suits any size, which all of them then fall back on.

  // Lets the agreement carry the data if it can, and otherwise uses `plan`. Either buffer is empty at a rank that gives
  // or gets nothing, and `bytes` is the same for all.
  void carry_or_plan(const Buffer& input, const Buffer& output, Count bytes, Plan plan);
  void plan_with_fallback(const Buffer& input, const Buffer& output, Plan plan, Plan fallback);

  void send(const Buffer& data, int rank);
  void receive(const Buffer& buffer, int rank);
  void join();
  void copy(const Buffer& from, const Buffer& to);
  // inout = in op inout
  void reduce(const Buffer& in, const Buffer& inout);

  // Memory that lives as long as the schedule.
  Buffer scratch_like(const Buffer& model) { return scratch_.shaped_like(model); }
  Buffer scratch_bytes(Count bytes);

  void resume() override;
  void await() override;
  Outcome collect() override;
  void list_needs(Needs& needs) const override;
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
  };
  using Step = std::variant<Ref<Request>, Join, Copy, Reduce>;

  void begin() override;
  void agreed(Bytes cargo) override;
  void disagreed(Verdict verdict) override;
  bool may_proceed();
  void run_steps();
  void child_completed(Request& child) override;
  void fail_step(Problem problem);
  Route route(int rank) const;
  void perform(const Ref<Request>& transfer);
  void perform(Join /*step*/) {}
  void perform(const Copy& step);
  void perform(const Reduce& step) { terms().op->apply(step.in, step.inout, *type_); }

  // It need not be the owner.
  const Ref<Comm> comm_;
  const Ref<Datatype> type_;
  // These are set only while there is a fallback.
  Buffer input_;
  Buffer output_;
  Plan fallback_ = nullptr;
  bool is_carried_ = false;
  // What the ranks disagree on, if it still runs.
  std::shared_ptr<Problem> mismatch_;
  std::vector<Step> steps_;
  Scratch scratch_;
  std::size_t next_step_ = 0;
  int running_ = 0;
  bool is_suspended_ = false;
  bool is_beginning_ = false;
};

}  // namespace strictmpi
