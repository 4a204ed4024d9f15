// A call site mostly repeats itself. Once it has made the same call twice, its validated buffers and its request are
// kept as a plan, which the next such call runs again. That call compares only what can have changed: its arguments,
// its stack, the variables that point to its buffers, and the arrays that mpi_f08 or Python has passed. All checks of
// the run itself take place as for any request. A put or get keeps its target instead of a request, since it mostly
// needs none.
//
// Whatever else could change a validator's answer ends all plans: a finding, a freed object, new hints, or memory that
// is freed or unmapped.
#pragma once

#include "checks/pending/call_buffers.h"
#include "checks/plans/passed_arrays.h"
#include "checks/reports/reporter.h"
#include "runtime/state/job.h"
#include "runtime/transport/inbox.h"

namespace strictmpi::checks {

class Plan : public RefCounted {
 public:
  // A plan has one of the two.
  struct Operation {
    Ref<Request> request = nullptr;
    std::optional<RemoteBuffer> target = std::nullopt;
  };

  // Returns null if the current call cannot be repeated without its validators.
  static Ref<Plan> of_current_call(const Operation& operation, const CallBuffers& buffers);

  Plan(const Operation& operation, const CallBuffers& buffers);

  // Counts the events that end all plans.
  static std::uint64_t changes() { return times_forgotten + problems_reported + memory_changes(); }
  static inline std::uint64_t times_forgotten = 0;

  template <std::size_t kCount>
  bool has_arguments(std::span<const Word, kCount> arguments) const {
    Word differences = 0;
#pragma GCC unroll 16
    for (std::size_t index = 0; index < kCount; ++index) differences |= arguments[index] ^ call_.arguments[index];
    return differences == 0;
  }
  // Whether the current call, which has the same arguments, would pass its validators and can use the request.
  bool applies(std::uint64_t changes) const {
    ActiveCall& call = *ActiveCall::current;
    if (unlikely(changes != changes_) || unlikely(&call.function() != call_.site.function)) return false;
    if (request_ && unlikely(request_->is_active() || request_->is_held() || !request_->can_be_repeated()))
      return false;
    if (unlikely(!call.try_path(*path_)) || (has_more_to_compare_ && !is_rest_unchanged())) return false;
    if (likely(job().open_sessions == 0) && likely(session_ == kWorldModel)) {
      call.session = kWorldModel;
    } else {
      check_session();
    }
    return true;
  }

  // Fetches the members up to the arguments of `call_`, which are all that most repetitions read.
  static void prefetch(const Plan* plan) {
    __builtin_prefetch(plan);
    __builtin_prefetch(pointer_to(address_of(plan) + Count{kCacheLine}));
  }

  ErrorTarget* owner() const {
    return owner_;
  }
  // The blocking and the nonblocking form of the call.
  Outcome run() const {
    return buffers_.run(request_);
  }
  const Ref<Request>& start() const {
    buffers_.start_again(*request_);
    return request_;
  }
  // For a put or get, whose epoch the caller has to check.
  const RemoteBuffer& target() const {
    return *target_;
  }
  void start_transfer();

 private:
  bool is_rest_unchanged() const;
  void check_session() const;

  // Whether the call comes from Python, or a buffer's validity depends on a variable or on the array that is passed.
  bool has_more_to_compare_ = is_in_python;
  const SessionId session_;
  const std::uint64_t changes_;
  const Ref<Request> request_;
  const Ref<const CallPath> path_;
  const Call call_;
  const std::optional<RemoteBuffer> target_;
  ErrorTarget* const owner_;
  // What has tracked the origin buffer of the last put or get.
  Ref<Watcher> watcher_;
  const CallBuffers buffers_;
  // Has an element for each buffer.
  std::vector<PassedArray> arrays_;
};

}  // namespace strictmpi::checks
