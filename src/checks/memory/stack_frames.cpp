#include "checks/memory/stack_frames.h"

#include <pthread.h>
#include <unistd.h>

#include <algorithm>

#include "runtime/base/system_calls.h"
#include "runtime/errors/checked_arithmetic.h"
#include "runtime/errors/unchecked.h"

namespace strictmpi::checks {
namespace {

// If the stack's size is unlimited, the C library reports that it reaches down to the heap, which may have grown since.
constexpr Count kDeepestReach = 8 << 20;

struct ThreadStack {
  Interval memory;
  bool is_main = false;
};

STRICTMPI_RARE ThreadStack find_own_stack() {
  pthread_attr_t attributes;
  if (pthread_getattr_np(pthread_self(), &attributes) != 0) return {{-1, -1}};
  void* lowest = nullptr;
  std::size_t bytes = 0;
  pthread_attr_getstack(&attributes, &lowest, &bytes);
  pthread_attr_destroy(&attributes);
  return {{address_of(lowest), address_of(lowest) + static_cast<Count>(bytes)}, kernel_thread_id() == getpid()};
}

const ThreadStack& own_stack() {
  [[gnu::tls_model("initial-exec")]] static thread_local ThreadStack stack;
  if (stack.memory.end == 0) stack = find_own_stack();
  return stack;
}

// A coroutine has a stack of its own, of which nothing is known.
bool is_on_own_stack(Address address) {
  return own_stack().memory.begin <= address && address < own_stack().memory.end;
}

// A coroutine's stack can also be an array on the thread's stack, with live frames below it. A coroutine's backtrace
// stops short of the frames that start the process, or of the two in the C library that start a thread.
STRICTMPI_RARE bool may_be_in_coroutine() {
  const std::span<const Frame> frames = ActiveCall::current->path().frames;
  if (own_stack().is_main) return !is_first_frame_of_process(frames.back());
  auto is_starting_code = [](const Frame& frame) { return is_in_c_library(frame.return_address); };
  return frames.size() < 2 || !std::ranges::all_of(frames.last(2), is_starting_code);
}

}  // namespace

std::optional<std::size_t> frame_holding(Address address) {
  if (address < ActiveCall::current->frame().frame_address) return std::nullopt;
  const std::vector<Frame>& frames = ActiveCall::current->path().frames;
  if (address < frames.front().stack_pointer) return std::nullopt;
  if (address >= frames.back().stack_pointer) {
    if (frames.size() == kMaxFrames && is_on_own_stack(address)) note_unchecked(Unchecked::kDeepStacks);
    return std::nullopt;
  }
  // A backtrace can jump to another stack, as it does at a signal handler.
  if (!is_on_own_stack(address) || !is_on_own_stack(frames.front().stack_pointer)) return std::nullopt;
  std::size_t index = 0;
  while (frames[index + 1].stack_pointer <= address) ++index;
  return index;
}

bool is_below_stack(Address address) {
  const Address top = ActiveCall::current->frame().frame_address;
  return address < top && address > top - kDeepestReach && is_on_own_stack(address) && is_on_own_stack(top) &&
         !may_be_in_coroutine();
}

FrameGuard::FrameGuard(Address address) {
  const std::optional<std::size_t> index = frame_holding(address);
  if (!index) return;
  const Frame& caller = ActiveCall::current->path().frames[*index + 1];
  thread_ = &own_stack();
  is_main_thread_ = own_stack().is_main;
  slot_ = caller.slot;
  return_address_ = caller.return_address;
}

bool FrameGuard::has_returned() const {
  if (slot_ == 0) return false;
  const bool is_own_thread = ActiveCall::current != nullptr && thread_ == &own_stack() && is_on_own_stack(slot_);
  if (is_own_thread && is_below_stack(slot_)) return true;
  // Another thread's stack may be gone.
  return (is_own_thread || is_main_thread_) && read_return_address(slot_) != return_address_;
}

}  // namespace strictmpi::checks
