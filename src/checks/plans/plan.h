// A call site mostly repeats itself. Once it has made the same call twice, its validated buffers and its request are
// kept as a plan, which the next such call runs again. That call compares only what can have changed: its arguments,
// its stack, and the variables that point to its buffers. All checks of the run itself take place as for any request.
// A put or get keeps its target instead of a request, since it mostly needs none.
//
// Whatever else could change a validator's answer ends all plans: a finding, a freed object, new hints, or memory that
// is freed or unmapped.
#pragma once

#include "checks/pending/call_buffers.h"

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

  template <std::size_t kCount>
  bool has_arguments(const std::array<Word, kCount>& arguments) const {
    Word differences = 0;
#pragma GCC unroll 16
    for (std::size_t index = 0; index < kCount; ++index) differences |= arguments[index] ^ call_.arguments[index];
    return differences == 0;
  }
  // Whether the current call, which has the same arguments, would pass its validators and can use the request.
  bool applies() const;

  ErrorTarget* owner() const {
    return owner_;
  }
  // The blocking and the nonblocking form of the call.
  Outcome run() const {
    return buffers_.run(request_);
  }
  const Ref<Request>& start() const;
  // For a put or get, whose epoch the caller has to check.
  const RemoteBuffer& target() const {
    return *target_;
  }
  void start_transfer();

 private:
  const Ref<Request> request_;
  const std::optional<RemoteBuffer> target_;
  ErrorTarget* const owner_;
  const SessionId session_;
  // What has tracked the origin buffer of the last put or get.
  Ref<Watcher> watcher_;
  const CallBuffers buffers_;
  const Call call_;
  const Ref<const CallPath> path_;
  const std::uint64_t changes_;
};

// Where the plan for one call is kept, if there is one. Calls that share a slot displace each other.
class PlanSlot {
 public:
  // A program repeats its sequence of calls, so the previous call's stack tells apart the callers of a wrapper.
  template <std::size_t kCount>
  PlanSlot(EntryFrame frame, const std::array<Word, kCount>& arguments)
      : digest_(frame.return_address + frame.frame_address + latest_stack) {
#pragma GCC unroll 16
    for (const Word argument : arguments) digest_ = 9 * digest_ + argument;
    digest_ *= kGoldenRatio;
    const Ref<Plan>& plan = entry().plan;
    if (plan && plan->has_arguments(arguments) && plan->applies()) [[likely]] {
      found = plan;
    } else {
      changes_ = changes();
    }
  }

  // Takes the request that the validated call has made, and returns it. It becomes a plan if the call is a repeat.
  Ref<Request> offer(Ref<Request> request, const CallBuffers& buffers) const {
    if (is_repeat()) keep({.request = request}, buffers);
    return request;
  }
  void offer(const RemoteBuffer& target, const CallBuffers& buffers) const {
    if (is_repeat() && !buffers.uses().empty()) keep({.target = target}, buffers);
  }

  // Counts the events that end all plans.
  static std::uint64_t changes();
  static void forget_all();

  Ref<Plan> found;

 private:
  static constexpr int kSlotBits = 10;

  struct Entry {
    Ref<Plan> plan;
    std::uint64_t latest_without_plan = 0;
  };
  struct Table : ConstructedAtLoad {
    std::array<Entry, 1 << kSlotBits> entries;
    std::vector<Entry*> occupied;
    std::uint64_t times_cleared = 0;
  };

  Entry& entry() const {
    return singleton<Table>().entries[digest_ >> (64 - kSlotBits)];
  }
  bool is_repeat() const {
    const std::uint64_t signature = digest_ + changes_;
    return std::exchange(entry().latest_without_plan, signature) == signature;
  }
  STRICTMPI_RARE void keep(const Plan::Operation& operation, const CallBuffers& buffers) const;

  std::uint64_t digest_;
  // The value of changes() before the call's validators ran.
  std::uint64_t changes_ = 0;
};

}  // namespace strictmpi::checks
