#include "runtime/calls/unwinding.h"

#include <libunwind.h>
#include <link.h>

#include <algorithm>

#include "runtime/calls/frame_rules.h"

namespace strictmpi {
namespace {

#if defined(__x86_64__)
constexpr unw_regnum_t kFramePointer = UNW_X86_64_RBP;
#else
constexpr unw_regnum_t kFramePointer = UNW_AARCH64_FP;
#endif

// A callee saves its return address near the top of its frame.
Address find_slot(Address caller_stack_pointer, Address callee_stack_pointer, Address value) {
  constexpr Address kWord = sizeof(Address);
  const Address lowest = std::max(callee_stack_pointer, caller_stack_pointer - 64 * kWord);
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

// It begins with a frame of the library's own. It finds none if it meets one that is irregular.
std::size_t unwind_by_rules(Frame frame, EntryFrame entry, std::span<Frame> frames) {
  using enum FrameRule::Kind;
  const std::uint64_t unloaded = modules_unloaded();
  std::size_t depth = 0;
  while (depth < frames.size()) {
    const FrameRule rule = rule_for(frame.return_address, frame.stack_pointer, unloaded);
    if (rule.kind == kIrregular) return 0;
    if (rule.kind == kUnknownCode) break;
    if (depth > 0 || frame.return_address == entry.return_address) frames[depth++] = frame;
    if (rule.kind == kOutermost) break;

    const Address top = (rule.kind == kFromFramePointer ? frame.frame_pointer : frame.stack_pointer) + rule.distance;
    const Address slot = top - Count{sizeof(Address)};
    const Address frame_pointer =
        rule.frame_pointer_depth == 0 ? frame.frame_pointer : read_slot(top - rule.frame_pointer_depth);
    frame = {read_slot(slot), slot, top, frame_pointer};
  }
  return depth;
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
  std::uint64_t count = 0;
  auto read_count = [](dl_phdr_info* module, std::size_t /*size*/, void* argument) {
    *static_cast<std::uint64_t*>(argument) = module->dlpi_subs;
    return 1;
  };
  dl_iterate_phdr(read_count, &count);
  return count;
}

std::size_t unwind_slowly(EntryFrame entry, std::span<Frame> frames) {
  unw_context_t context;
  unw_cursor_t cursor;
  unw_getcontext(&context);
  unw_init_local(&cursor, &context);

  std::size_t depth = 0;
  Address callee_stack_pointer = read_register(cursor, UNW_REG_SP);
  while (depth < frames.size() && unw_step(&cursor) > 0) {
    const Address address = read_register(cursor, UNW_REG_IP);
    const Address stack_pointer = read_register(cursor, UNW_REG_SP);
    if (depth > 0 || address == entry.return_address) {
      frames[depth++] = {address, find_slot(stack_pointer, callee_stack_pointer, address), stack_pointer,
                         read_register(cursor, kFramePointer)};
    }
    callee_stack_pointer = stack_pointer;
  }
  // A caller built without unwind tables still has its own line.
  if (depth == 0) frames[depth++] = {entry.return_address, 0, 0, 0};
  return depth;
}

bool can_be_confirmed(std::span<const Frame> frames) {
  return std::ranges::count(frames, 0, &Frame::slot) == 0;
}

}  // namespace strictmpi
