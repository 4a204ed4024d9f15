#include "runtime/calls/unwinding.h"

#include <libunwind.h>
#include <link.h>

#include <algorithm>

#include "runtime/calls/frame_rules.h"
#include "runtime/calls/saved_words.h"

namespace strictmpi {
namespace {

#if defined(__x86_64__)
constexpr unw_regnum_t kFramePointer = UNW_X86_64_RBP;
#else
constexpr unw_regnum_t kFramePointer = UNW_AARCH64_FP;
#endif

constexpr Address kWord = sizeof(Address);

// Returns the slot in the callee's frame record that holds the value, or zero. The record is the saved frame pointer
// and return address, which the frame pointer points to. On aarch64 it lies below the local variables.
[[maybe_unused]] Address find_in_frame_record(Address caller_stack_pointer, const Frame& callee, Address value) {
  const Address record = callee.frame_pointer;
  if (record < callee.stack_pointer || record > caller_stack_pointer - 2 * kWord || record % kWord != 0) return 0;
  if (read_return_address(record + kWord) == value) return record + kWord;
  return read_slot(record) == value ? record : 0;
}

// On x86-64, a callee saves its return address and its caller's frame pointer near the top of its frame.
Address find_slot(Address caller_stack_pointer, const Frame& callee, Address value) {
#if defined(__aarch64__)
  if (const Address slot = find_in_frame_record(caller_stack_pointer, callee, value)) return slot;
#endif
  const Address lowest = std::max(callee.stack_pointer, caller_stack_pointer - 64 * kWord);
  for (Address slot = caller_stack_pointer - kWord; slot >= lowest; slot -= kWord) {
    if (read_slot(slot) == value) return slot;
  }
  return 0;
}

Address read_register(unw_cursor_t& cursor, unw_regnum_t which) {
  unw_word_t value = 0;
  unw_get_reg(&cursor, which, &value);
  return static_cast<Address>(value);
}

Frame frame_at(unw_cursor_t& cursor, const Frame& callee) {
  Frame frame{read_register(cursor, UNW_REG_IP), 0, read_register(cursor, UNW_REG_SP),
              read_register(cursor, kFramePointer), callee.frame_pointer_slot};
  frame.slot = find_slot(frame.stack_pointer, callee, frame.return_address);
  if (frame.frame_pointer != callee.frame_pointer)
    frame.frame_pointer_slot = find_slot(frame.stack_pointer, callee, frame.frame_pointer);
  return frame;
}

// A register that does not point into the frame holds some value of the program's, which can change from call to call.
void keep_frame_pointer_if_used(Frame& frame, Address top) {
  if (frame.frame_pointer < frame.stack_pointer || frame.frame_pointer >= top) {
    frame.frame_pointer_slot = 0;
  } else if (frame.frame_pointer_slot == 0) {
    // The frame cannot be confirmed.
    frame.slot = 0;
  }
}

// Starts from `frame`, which is one of the library's own. Returns zero if it meets an irregular frame.
std::size_t unwind_by_rules(Frame frame, EntryFrame entry, std::span<Frame> frames) {
  using enum FrameRule::Kind;
  const std::uint64_t unloaded = modules_unloaded();
  std::size_t depth = 0;
  Address frame_pointer_slot = 0;
  while (depth < frames.size()) {
    const FrameRule rule = rule_for(frame.return_address, frame.stack_pointer, unloaded);
    if (rule.kind == kIrregular) return 0;
    if (rule.kind == kUnknownCode) break;
    if (rule.kind == kFromFramePointer) frame.frame_pointer_slot = frame_pointer_slot;
    if (depth > 0 || frame.return_address == entry.return_address) frames[depth++] = frame;
    if (rule.kind == kOutermost) break;

    const Address top = (rule.kind == kFromFramePointer ? frame.frame_pointer : frame.stack_pointer) + rule.distance;
    const Address slot = top - Count{sizeof(Address)};
    if (rule.frame_pointer_depth != 0) frame_pointer_slot = top - rule.frame_pointer_depth;
    const Address frame_pointer = rule.frame_pointer_depth == 0 ? frame.frame_pointer : read_slot(frame_pointer_slot);
    frame = {read_slot(slot), slot, top, frame_pointer};
  }
  return depth;
}

template <auto kField>
std::uint64_t loaders_count() {
  std::uint64_t count = 0;
  auto read_count = [](dl_phdr_info* module, std::size_t /*size*/, void* argument) {
    *static_cast<std::uint64_t*>(argument) = module->*kField;
    return 1;
  };
  dl_iterate_phdr(read_count, &count);
  return count;
}

}  // namespace

[[gnu::noinline]] std::size_t unwind(EntryFrame entry, std::span<Frame> frames) {
  const Address top = address_of(__builtin_dwarf_cfa());
  const Frame caller{address_of(__builtin_return_address(0)), top - Count{sizeof(Address)}, top,
                     read_slot(address_of(__builtin_frame_address(0)))};
  const std::size_t depth = unwind_by_rules(caller, entry, frames);
  return depth > 0 ? depth : unwind_slowly(entry, frames);
}

[[gnu::noinline]] std::uint64_t modules_unloaded() {
  return loaders_count<&dl_phdr_info::dlpi_subs>();
}

[[gnu::noinline]] std::uint64_t modules_loaded() {
  return loaders_count<&dl_phdr_info::dlpi_adds>();
}

std::size_t unwind_slowly(EntryFrame entry, std::span<Frame> frames) {
  unw_context_t context;
  unw_cursor_t cursor;
  unw_getcontext(&context);
  unw_init_local(&cursor, &context);

  std::size_t depth = 0;
  Frame callee{0, 0, read_register(cursor, UNW_REG_SP), read_register(cursor, kFramePointer)};
  while (depth < frames.size() && unw_step(&cursor) > 0) {
    const Frame frame = frame_at(cursor, callee);
    if (depth > 0) keep_frame_pointer_if_used(frames[depth - 1], frame.stack_pointer);
    if (depth > 0 || frame.return_address == entry.return_address) frames[depth++] = frame;
    callee = frame;
  }
  // No frame depends on the size of the last.
  if (depth > 0) frames[depth - 1].frame_pointer_slot = 0;
  // A caller that was built without unwind tables can still be reported by its return address.
  if (depth == 0) frames[depth++] = {entry.return_address, 0, 0, 0};
  return depth;
}

std::optional<CallersRegisters> read_callers_registers([[maybe_unused]] EntryFrame entry) {
#if defined(__x86_64__)
  unw_context_t context;
  unw_cursor_t cursor;
  unw_getcontext(&context);
  unw_init_local(&cursor, &context);
  auto value_of = [&cursor](unw_regnum_t which) { return read_register(cursor, which); };
  while (unw_step(&cursor) > 0) {
    if (value_of(UNW_REG_IP) != entry.return_address) continue;
    return CallersRegisters{value_of(UNW_REG_SP),
                            entry.return_address,
                            {value_of(UNW_X86_64_RBP), value_of(UNW_X86_64_RBX), value_of(UNW_X86_64_R12),
                             value_of(UNW_X86_64_R13), value_of(UNW_X86_64_R14), value_of(UNW_X86_64_R15)}};
  }
#endif
  return std::nullopt;
}

}  // namespace strictmpi
