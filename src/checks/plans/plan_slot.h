// The table of plans (plan.h). A program repeats its sequence of calls, so the plan that last followed the previous one
// is tried first. Otherwise the call's site and arguments are hashed to a bucket that holds its two latest plans.
#pragma once

#include "checks/plans/plan.h"

namespace strictmpi::checks {

// The current call's place in the table, with its plan if there is one.
class PlanSlot {
 public:
  template <std::size_t kCount>
  explicit PlanSlot(const std::array<Word, kCount>& arguments) : found_(find(arguments)) {}

  // Returns null if the call has no plan.
  Plan* found() const { return found_.get(); }

  // Takes the request that the validated call has made, and returns it. It becomes a plan if the call is a repeat.
  Ref<Request> offer(Ref<Request> request, const CallBuffers& buffers) const {
    if (is_repeat()) keep({.request = request}, buffers);
    return request;
  }
  void offer(const RemoteBuffer& target, const CallBuffers& buffers) const {
    if (is_repeat() && !buffers.uses().empty()) keep({.target = target}, buffers);
  }

  static void forget_all();

 private:
  static constexpr int kBucketBits = 10;

  struct Entry {
    template <std::size_t kCount>
    bool serves(std::span<const Word, kCount> arguments, std::uint64_t changes) const {
      return likely(plan) && likely(plan->has_arguments(arguments)) && likely(plan->applies(changes));
    }

    Ref<Plan> plan;
    Entry* successor = this;
  };
  // Both arrays have the newer element first.
  struct Bucket {
    std::array<Entry, 2> entries;
    std::array<std::uint64_t, 2> calls_without_plan{};
  };
  struct Table : ConstructedAtLoad {
    std::array<Bucket, 1 << kBucketBits> buckets;
    std::vector<Bucket*> occupied;
    // The entry of the latest call that had a plan.
    Entry* latest = buckets.front().entries.data();
  };

  template <std::size_t kCount>
  Plan* find(const std::array<Word, kCount>& arguments) {
    Table& table = singleton<Table>();
    Entry* entry = table.latest->successor;
    if (unlikely(!entry->serves(std::span(arguments), changes_))) entry = search<kCount>();
    if (unlikely(entry == nullptr)) return nullptr;
    table.latest = entry;
    Plan::prefetch(entry->successor->plan.get());
    __builtin_prefetch(entry->successor->successor);
    return entry->plan.get();
  }

  template <std::size_t kCount>
  [[gnu::noinline]] STRICTMPI_HOT Entry* search() {
    const ActiveCall& call = *ActiveCall::current;
    const auto arguments = call.arguments().first<kCount>();
    // The previous call's stack tells apart the callers of a wrapper.
    std::uint64_t digest = call.frame().return_address + call.frame().frame_address + latest_stack;
    digest += address_of(call.python_stack());
#pragma GCC unroll 16
    for (const Word argument : arguments) digest = 9 * digest + argument;
    digest_ = digest * kGoldenRatio;
    for (Entry& entry : bucket().entries) {
      if (entry.serves(arguments, changes_)) return singleton<Table>().latest->successor = &entry;
    }
    return nullptr;
  }

  Bucket& bucket() const {
    return singleton<Table>().buckets[digest_ >> (64 - kBucketBits)];
  }
  bool is_repeat() const {
    const std::uint64_t signature = digest_ + changes_;
    auto& [newer, older] = bucket().calls_without_plan;
    if (signature == newer || signature == older) return true;
    older = std::exchange(newer, signature);
    return false;
  }
  STRICTMPI_RARE void keep(const Plan::Operation& operation, const CallBuffers& buffers) const;

  // The digest is set only if the call has no plan.
  std::uint64_t digest_ = 0;
  // The value of Plan::changes() before the call's validators ran.
  const std::uint64_t changes_ = Plan::changes();
  const Ref<Plan> found_;
};

}  // namespace strictmpi::checks
