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
  // The address of the instruction, or zero if this slot is closed. Any thread can close the slot, in which case the
  // owning thread may lose an access.
  std::atomic<Address> instruction = 0;
  std::atomic<Address> last = 0;
  Count step = 0;
  Count bytes = 0;

  Address first = 0;
  WindowAccess access{};
  Ref<LogicalThread> logical_thread;
  bool is_listed = false;
};

struct ThreadAccesses {
  CoalescedAccess& of(Address instruction) { return by_instruction[instruction * 0x9e3779b1U >> 16 & 63]; }

  std::array<CoalescedAccess, 64> by_instruction;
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
  const Address last = coalesced.last.load(kRelaxed);
  const Address lowest = std::min(coalesced.first, last);
  const Count travel = std::abs(last - coalesced.first);
  const Count stride = std::abs(coalesced.step);
  if (travel == 0 || stride <= coalesced.bytes) return {lowest, travel + coalesced.bytes};
  return {lowest, coalesced.bytes, stride, travel / stride + 1};
}

void close_access(CoalescedAccess& coalesced) {
  if (coalesced.instruction.exchange(0, kRelaxed) == 0) return;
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
    if (!coalesced->access.effect.writes && coalesced->step == 0) close_access(*coalesced);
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
  AccessesOwner() { own_accesses = coalesced_accesses.get(); }
  ~AccessesOwner() {
    own_accesses = nullptr;
    // A thread that exits from inside the library holds the lock already.
    std::optional<LibraryScope> scope;
    if (!is_in_library()) scope.emplace();
    record_open_accesses();
    coalesced_accesses.reset();
  }

  std::unique_ptr<ThreadAccesses> coalesced_accesses = std::make_unique<ThreadAccesses>();
};

}  // namespace

bool extends_coalesced_access(Address address, Count bytes, Address instruction) {
  if (accesses_begun.load(kRelaxed) >= kMaxCoalescedAccesses) return true;
  if (own_accesses == nullptr) return false;
  CoalescedAccess& coalesced = own_accesses->of(instruction);
  if (coalesced.instruction.load(kRelaxed) != instruction || bytes != coalesced.bytes) return false;
  const Count step = address - coalesced.last.load(kRelaxed);
  if (step != coalesced.step) return step == 0;
  coalesced.last.store(address, kRelaxed);
  return true;
}

void coalesce_access(Interval memory, Use use, Address instruction, absl::FunctionRef<Site()> site) {
  PerThread<AccessesOwner>::get();
  if (extends_coalesced_access(memory.begin, memory.length(), instruction)) return;
  LogicalThread::flush_accesses_hook = record_open_accesses;
  auto& open = singleton<OpenAccesses>();

  CoalescedAccess& coalesced = own_accesses->of(instruction);
  if (coalesced.instruction == instruction && coalesced.step == 0 && coalesced.bytes == memory.length()) {
    coalesced.step = memory.begin - coalesced.first;
    coalesced.last = memory.begin;
    return;
  }
  if (coalesced.instruction != 0) learn_from_flags();
  close_access(coalesced);
  accesses_begun.store(accesses_begun.load(kRelaxed) + 1, kRelaxed);
  if (accesses_begun.load(kRelaxed) == kMaxCoalescedAccesses) note_unchecked(Unchecked::kIrregularAccesses);
  coalesced.first = memory.begin;
  coalesced.last.store(memory.begin, kRelaxed);
  coalesced.step = 0;
  coalesced.bytes = memory.length();
  coalesced.logical_thread = LogicalThread::current();
  coalesced.access = local_access(WindowAccess::Source::kLoadOrStore, use, site(), *coalesced.logical_thread);
  coalesced.access.may_poll = is_polling();
  coalesced.access.load_bytes = use == Use::kRead ? memory.length() : 0;
  coalesced.instruction.store(instruction, kRelaxed);
  if (!std::exchange(coalesced.is_listed, true)) open.list.push_back(&coalesced);
}

// A volatile access can first pass through the hook for plain ones. Returns the accesses that this has opened.
static absl::InlinedVector<CoalescedAccess*, 2> opened_as_plain(Address address, Use use, Address instruction) {
  constexpr Address kBetweenHooks = 48;
  if (own_accesses == nullptr) return {};
  absl::InlinedVector<CoalescedAccess*, 2> opened;
  for (CoalescedAccess& coalesced : own_accesses->by_instruction) {
    const Address distance = instruction - coalesced.instruction;
    const bool is_same = coalesced.access.effect.writes == (use == Use::kWrite) && coalesced.last == address;
    if (is_same && distance >= 0 && distance <= kBetweenHooks) opened.push_back(&coalesced);
  }
  return opened;
}

void note_flag_store(Address address, Address instruction) {
  for (CoalescedAccess* plain : opened_as_plain(address, Use::kWrite, instruction)) plain->access.stores_flag = true;
  publish_to_windows_at(address);
}

void note_flag_load(Address address, Address instruction) {
  for (CoalescedAccess* plain : opened_as_plain(address, Use::kRead, instruction)) plain->instruction = 0;
  LogicalThread::flush_accesses_hook = record_open_accesses;
  record_open_accesses();
  singleton<OpenAccesses>().loaded_flags.emplace_back(address, LogicalThread::current());
}

void note_polling_call() {
  singleton<OpenAccesses>().polling_function = current_call().site.function;
}

}  // namespace strictmpi::checks
