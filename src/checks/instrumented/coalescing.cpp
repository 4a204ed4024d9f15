#include "checks/instrumented/coalescing.h"

#include <memory>

#include "checks/races/local_accesses.h"
#include "runtime/base/per_thread.h"
#include "runtime/errors/unchecked.h"

namespace strictmpi::checks {
namespace {

constexpr auto kRelaxed = std::memory_order_relaxed;

// Each irregular access begins a new coalesced access. Beyond this many, accesses go unchecked until a vector clock is
// next shared or changed.
constexpr int kMaxCoalescedAccesses = 1 << 15;
std::atomic<int> accesses_begun = 0;

struct CoalescedAccess {
  Sweep* sweep = nullptr;
  Address first = 0;
  WindowAccess access{};
  Ref<LogicalThread> logical_thread;
  bool is_listed = false;
};

struct ThreadAccesses {
  ThreadAccesses() {
    for (std::size_t slot = 0; slot < kSweepsOfThread; ++slot) by_instruction[slot].sweep = &sweeps[slot];
  }

  CoalescedAccess& of(Address instruction) { return by_instruction[slot_of_instruction(instruction)]; }

  std::array<Sweep, kSweepsOfThread> sweeps;
  std::array<CoalescedAccess, kSweepsOfThread> by_instruction;
};

struct OpenAccesses {
  std::vector<CoalescedAccess*> list;
  // A flag can be set between the hook and the load itself, so the flag's vector clock is acquired at the next event.
  std::vector<std::pair<Address, Ref<LogicalThread>>> loaded_flags;
  const Function* polling_function = nullptr;
  // Guards against recursion: acquiring a flag's clock changes a vector clock, which would record the open accesses
  // again.
  bool is_recording = false;
};

[[gnu::tls_model("initial-exec")]] thread_local ThreadAccesses* own_accesses = nullptr;

bool is_polling() {
  return call_history.size() > 0 && call_history.latest(0).function == singleton<OpenAccesses>().polling_function;
}

StridedInterval interval_of(const CoalescedAccess& coalesced) {
  const Address last = coalesced.sweep->last.load(kRelaxed);
  const Address lowest = std::min(coalesced.first, last);
  const Count travel = std::abs(last - coalesced.first);
  const Count stride = std::abs(coalesced.sweep->step);
  if (travel == 0 || stride <= coalesced.sweep->bytes) return {lowest, travel + coalesced.sweep->bytes};
  return {lowest, coalesced.sweep->bytes, stride, travel / stride + 1};
}

void close_access(CoalescedAccess& coalesced) {
  if (coalesced.sweep->instruction.exchange(0, kRelaxed) == 0) return;
  const Ref<LogicalThread> logical_thread = std::move(coalesced.logical_thread);
  coalesced.access.may_poll |= is_polling();
  add_local_access(interval_of(coalesced), coalesced.access, *logical_thread);
}

// The clocks of the loaded flags have to be acquired before any later access is checked.
void learn_from_flags() {
  auto& open = singleton<OpenAccesses>();
  const bool was_recording = std::exchange(open.is_recording, true);
  for (const auto& [address, logical_thread] : std::exchange(open.loaded_flags, {}))
    learn_from_windows_at(address, *logical_thread);
  for (CoalescedAccess* coalesced : open.list) {
    if (!coalesced->access.effect.writes && coalesced->sweep->step == 0) close_access(*coalesced);
  }
  open.is_recording = was_recording;
}

void record_open_accesses() {
  auto& open = singleton<OpenAccesses>();
  if (std::exchange(open.is_recording, true)) return;
  learn_from_flags();
  for (CoalescedAccess* coalesced : open.list) {
    coalesced->is_listed = false;
    close_access(*coalesced);
  }
  open.list.clear();
  accesses_begun.store(0, kRelaxed);
  open.is_recording = false;
}

struct AccessesOwner {
  AccessesOwner() {
    own_accesses = coalesced_accesses.get();
    own_sweeps = own_accesses->sweeps.data();
  }
  ~AccessesOwner() {
    own_accesses = nullptr;
    own_sweeps = nullptr;
    // A thread that exits from inside the library holds the lock already.
    std::optional<LibraryScope> scope;
    if (!is_in_library()) scope.emplace();
    record_open_accesses();
    coalesced_accesses.reset();
  }

  std::unique_ptr<ThreadAccesses> coalesced_accesses = std::make_unique<ThreadAccesses>();
};

// Looks only as far ahead as the sweep has come so far, so that a short one costs little.
void look_ahead(Sweep& sweep, Address first) {
  constexpr Count kFurthest = 4096;
  constexpr Count kStretch = 256;
  constexpr Count kLongestStep = 64;
  const Address last = sweep.last.load(kRelaxed);
  const Count reach = std::abs(sweep.step) <= kLongestStep ? std::min(std::abs(last - first), kFurthest) : 0;
  sweep.marks_made = marks_made.load(kRelaxed);
  sweep.clear = {last, last};
  while (sweep.clear.length() < reach) {
    const Address next = sweep.step > 0 ? sweep.clear.end : sweep.clear.begin - kStretch;
    if (ShadowMark::at(next, kStretch + sweep.bytes).has_pending()) return;
    sweep.clear = {std::min(sweep.clear.begin, next), std::max(sweep.clear.end, next + kStretch)};
  }
}

}  // namespace

bool extends_coalesced_access(Address address, Count bytes, Address instruction) {
  if (accesses_begun.load(kRelaxed) >= kMaxCoalescedAccesses) return true;
  if (own_accesses == nullptr) return false;
  CoalescedAccess& coalesced = own_accesses->of(instruction);
  if (coalesced.sweep->instruction.load(kRelaxed) != instruction || bytes != coalesced.sweep->bytes) return false;
  const Count step = address - coalesced.sweep->last.load(kRelaxed);
  if (step != coalesced.sweep->step) return step == 0;
  coalesced.sweep->last.store(address, kRelaxed);
  look_ahead(*coalesced.sweep, coalesced.first);
  return true;
}

void coalesce_access(Interval memory, Use use, Address instruction, absl::FunctionRef<Site()> site) {
  PerThread<AccessesOwner>::get();
  if (extends_coalesced_access(memory.begin, memory.length(), instruction)) return;
  LogicalThread::flush_accesses_hook = record_open_accesses;
  auto& open = singleton<OpenAccesses>();

  CoalescedAccess& coalesced = own_accesses->of(instruction);
  if (coalesced.sweep->instruction == instruction && coalesced.sweep->step == 0 &&
      coalesced.sweep->bytes == memory.length()) {
    coalesced.sweep->step = memory.begin - coalesced.first;
    coalesced.sweep->last = memory.begin;
    return;
  }
  if (coalesced.sweep->instruction != 0) learn_from_flags();
  close_access(coalesced);
  accesses_begun.store(accesses_begun.load(kRelaxed) + 1, kRelaxed);
  if (accesses_begun.load(kRelaxed) == kMaxCoalescedAccesses) note_unchecked(Unchecked::kIrregularAccesses);
  coalesced.first = memory.begin;
  coalesced.sweep->last.store(memory.begin, kRelaxed);
  coalesced.sweep->step = 0;
  coalesced.sweep->clear = {};
  coalesced.sweep->bytes = memory.length();
  coalesced.logical_thread = LogicalThread::current();
  coalesced.access = local_access(WindowAccess::Source::kLoadOrStore, use, site(), *coalesced.logical_thread);
  coalesced.access.may_poll = is_polling();
  coalesced.access.load_bytes = use == Use::kRead ? memory.length() : 0;
  coalesced.sweep->instruction.store(instruction, kRelaxed);
  if (!std::exchange(coalesced.is_listed, true)) open.list.push_back(&coalesced);
}

// A volatile access can first pass through the hook for plain ones. Returns the accesses that this has opened.
static absl::InlinedVector<CoalescedAccess*, 2> opened_as_plain(Address address, Use use, Address instruction) {
  constexpr Address kBetweenHooks = 48;
  if (own_accesses == nullptr) return {};
  absl::InlinedVector<CoalescedAccess*, 2> opened;
  for (CoalescedAccess& coalesced : own_accesses->by_instruction) {
    const Address distance = instruction - coalesced.sweep->instruction;
    const bool is_same = coalesced.access.effect.writes == (use == Use::kWrite) && coalesced.sweep->last == address;
    if (is_same && distance >= 0 && distance <= kBetweenHooks) opened.push_back(&coalesced);
  }
  return opened;
}

void note_flag_store(Address address, Address instruction) {
  for (CoalescedAccess* plain : opened_as_plain(address, Use::kWrite, instruction)) plain->access.stores_flag = true;
  publish_to_windows_at(address);
}

void note_flag_load(Address address, Address instruction) {
  for (CoalescedAccess* plain : opened_as_plain(address, Use::kRead, instruction)) plain->sweep->instruction = 0;
  LogicalThread::flush_accesses_hook = record_open_accesses;
  record_open_accesses();
  singleton<OpenAccesses>().loaded_flags.emplace_back(address, LogicalThread::current());
}

void note_polling_call() {
  singleton<OpenAccesses>().polling_function = current_call().site.function;
}

}  // namespace strictmpi::checks
