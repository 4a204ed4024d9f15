#include "runtime/calls/frame_rules.h"

#include <libunwind.h>

#include <array>
#include <atomic>
#include <bit>

namespace strictmpi {
namespace {

#if defined(__x86_64__)

// Memory in which each word holds its own address, so that a loaded value shows where it was loaded from.
class SelfAddressedMemory {
 public:
  SelfAddressedMemory() {
    for (Address& word : words_) word = address_of(&word);
  }

  // libunwind looks for the code at the return address that it finds, through all modules, unless that is zero.
  void clear_return_address_below_middle() { words_[words_.size() / 2 - 1] = 0; }

  Address middle() const { return address_of(&words_[words_.size() / 2]); }
  bool has(Address address) const {
    return address >= address_of(words_.begin()) && address < address_of(words_.end());
  }

 private:
  std::array<Address, 64> words_;
};

// The caller's registers, as libunwind computes them in one step.
struct StepResult {
  Address top;
  Address return_address;
  Address frame_pointer;
};

// A frame with a given return address, whose other registers can be set freely.
class MockFrame {
 public:
  explicit MockFrame(Address return_address) {
    unw_context_t context;
    unw_getcontext(&context);
    unw_init_local(&cursor_, &context);
    // A call can be its function's last instruction, so the return address can lie outside the function.
    unw_set_reg(&cursor_, UNW_REG_IP, return_address - 1);
  }

  // Returns the start of the frame's function, or zero if it has no unwind table.
  Address function() {
    unw_proc_info_t function;
    return unw_get_proc_info(&cursor_, &function) == UNW_ESUCCESS ? static_cast<Address>(function.start_ip) : 0;
  }

  StepResult step(Address stack_pointer, Address frame_pointer, Address other_registers) const {
    unw_cursor_t cursor = cursor_;
    for (unw_regnum_t which = UNW_X86_64_RAX; which <= UNW_X86_64_R15; ++which)
      unw_set_reg(&cursor, which, other_registers);
    unw_set_reg(&cursor, UNW_REG_SP, stack_pointer);
    unw_set_reg(&cursor, UNW_X86_64_RBP, frame_pointer);
    unw_step(&cursor);
    auto value_of = [&cursor](unw_regnum_t which) {
      unw_word_t value = 0;
      unw_get_reg(&cursor, which, &value);
      return static_cast<Address>(value);
    };
    return {value_of(UNW_REG_SP), value_of(UNW_REG_IP), value_of(UNW_X86_64_RBP)};
  }

 private:
  unw_cursor_t cursor_;
};

// libunwind does not expose its rule, so this function infers it from two trial steps: one on the real stack, to see
// how large the frame is, and one with the top of the frame in self-addressed memory, to see where libunwind reads.
FrameRule derive_rule(Address return_address, Address stack_pointer) {
  using enum FrameRule::Kind;
  MockFrame frame(return_address);
  if (frame.function() == 0) return {kUnknownCode};
  // No call instruction is one byte long, so this is the trampoline through which a signal handler returns.
  if (frame.function() == return_address - 1) return {};

  SelfAddressedMemory by_stack_pointer;
  by_stack_pointer.clear_return_address_below_middle();
  const SelfAddressedMemory by_frame_pointer;
  const SelfAddressedMemory by_others;
  const Address frame_pointer = by_frame_pointer.middle();
  StepResult trial = frame.step(stack_pointer, frame_pointer, by_others.middle());
  if (trial.return_address == 0) return {kOutermost};

  const bool follows_frame_pointer = by_frame_pointer.has(trial.top);
  const Count distance = trial.top - (follows_frame_pointer ? frame_pointer : stack_pointer);
  if (distance <= 0 || !std::in_range<std::uint32_t>(distance)) return {};
  if (!follows_frame_pointer)
    trial = frame.step(by_stack_pointer.middle() - distance, frame_pointer, by_others.middle());

  const SelfAddressedMemory& memory = follows_frame_pointer ? by_frame_pointer : by_stack_pointer;
  const bool keeps_frame_pointer = !follows_frame_pointer && trial.frame_pointer == frame_pointer;
  const bool saves_frame_pointer = memory.has(trial.frame_pointer) && trial.frame_pointer < trial.top;
  const bool returns_by_top = trial.return_address == (follows_frame_pointer ? trial.top - Count{sizeof(Address)} : 0);
  if (!returns_by_top || !(keeps_frame_pointer || saves_frame_pointer)) return {};
  return {follows_frame_pointer ? kFromFramePointer : kFromStackPointer,
          static_cast<std::uint16_t>(keeps_frame_pointer ? 0 : trial.top - trial.frame_pointer),
          static_cast<std::uint32_t>(distance)};
}

#else

FrameRule derive_rule(Address /*return_address*/, Address /*stack_pointer*/) {
  return {};
}

#endif

// `rule_and_key` is the XOR of the rule and its key, so a reader detects an entry that two writers have torn.
struct KnownRule {
  std::atomic<std::uint64_t> rule = 0;
  std::atomic<std::uint64_t> rule_and_key = 0;
};

constexpr int kRuleBits = 14;
constinit std::array<KnownRule, 1 << kRuleBits> known_rules;

}  // namespace

FrameRule rule_for(Address return_address, Address stack_pointer, std::uint64_t modules_unloaded) {
  const std::uint64_t key = (return_address + (modules_unloaded << 48)) * kGoldenRatio;
  KnownRule& known = known_rules[key >> (64 - kRuleBits)];
  std::uint64_t bits = known.rule.load(std::memory_order_relaxed);
  if ((known.rule_and_key.load(std::memory_order_relaxed) ^ bits) != key) {
    bits = std::bit_cast<std::uint64_t>(derive_rule(return_address, stack_pointer));
    known.rule.store(bits, std::memory_order_relaxed);
    known.rule_and_key.store(bits ^ key, std::memory_order_relaxed);
  }
  return std::bit_cast<FrameRule>(bits);
}

}  // namespace strictmpi
