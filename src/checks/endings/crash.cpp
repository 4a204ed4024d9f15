// What the handler calls takes no lock of ours and allocates nothing, since the crash may have been in malloc.

#include "checks/endings/crash.h"

#include <sys/mman.h>
#include <ucontext.h>
#include <unwind.h>

#include <fcntl.h>
#include <csignal>
#include <cstring>

#include "checks/reports/debugger.h"
#include "runtime/calls/modules.h"
#include "runtime/job/job.h"
#include "runtime/job/launch.h"
#include "runtime/job/monitor_link.h"
#include "runtime/job/options.h"

namespace strictmpi::checks {
namespace {

constexpr int kCrashSignals[] = {SIGSEGV, SIGBUS, SIGFPE, SIGILL, SIGABRT, SIGTRAP, SIGSYS, SIGXCPU, SIGXFSZ};
// Of a recursion, this many frames are kept, so that there is room for where it began.
constexpr int kMostRepeatedFrames = 3;

// A forked child has the handler and the memory too, and is no rank.
pid_t rank_process = 0;
bool is_to_be_debugged = false;

class SecondStack {
 public:
  SecondStack() {
    stack_t present{};
    sigaltstack(nullptr, &present);
    if ((present.ss_flags & SS_DISABLE) == 0) return;
    memory_.reset(new std::byte[kBytes]);
    const stack_t ours{.ss_sp = memory_.get(), .ss_flags = 0, .ss_size = kBytes};
    sigaltstack(&ours, nullptr);
  }

  ~SecondStack() {
    stack_t present{};
    sigaltstack(nullptr, &present);
    present.ss_flags = SS_DISABLE;
    if (memory_ && present.ss_sp == memory_.get()) sigaltstack(&present, nullptr);
  }

 private:
  static constexpr std::size_t kBytes = 128 << 10;

  std::unique_ptr<std::byte[]> memory_;
};

template <std::size_t kSize>
void copy_text(char (&to)[kSize], std::string_view text) {
  to[text.copy(to, kSize - 1)] = '\0';
}

int index_of_module(Remains& remains, std::string_view path) {
  for (int index = 0; index < remains.module_count; ++index) {
    if (remains.modules[index] == path) return index;
  }
  if (remains.module_count == Remains::kMaxModules) return -1;
  copy_text(remains.modules[remains.module_count], path);
  return remains.module_count++;
}

Remains::Frame frame_at(Address address) {
  const std::optional<PlaceInModule> place = find_module(address);
  if (!place) return {-1, address};
  return {index_of_module(own_slot().remains, place->path), place->offset};
}

struct Unwinding {
  // The program's call of the MPI function that crashed, or zero.
  Address entry;
  bool has_reached_program = false;
  Address previous = 0;
  int repeats = 0;
};

_Unwind_Reason_Code record_frame(_Unwind_Context* context, void* argument) {
  auto& unwinding = *static_cast<Unwinding*>(argument);
  Remains& remains = own_slot().remains;
  int was_interrupted = 0;
  const auto address = static_cast<Address>(_Unwind_GetIPInfo(context, &was_interrupted));
  unwinding.has_reached_program |= unwinding.entry != 0 ? address == unwinding.entry : was_interrupted != 0;
  if (!unwinding.has_reached_program || address == 0) return _URC_NO_REASON;

  unwinding.repeats = std::exchange(unwinding.previous, address) == address ? unwinding.repeats + 1 : 0;
  if (unwinding.repeats >= kMostRepeatedFrames) return _URC_NO_REASON;
  // Frames are return addresses, which lie one past their instruction.
  remains.frames[remains.frame_count] = frame_at(address + was_interrupted);
  return ++remains.frame_count < Remains::kMaxFrames ? _URC_NO_REASON : _URC_END_OF_STACK;
}

void record_history(Remains& remains) {
  for (int age = ActiveCall::current != nullptr ? 1 : 0; age < call_history.size(); ++age) {
    Remains::EarlierCall& call = remains.calls[remains.call_count];
    copy_text(call.function, call_history.latest(age).function->name);
    call.frame = frame_at(call_history.latest(age).return_address);
    ++remains.call_count;
  }
}

#if defined(__x86_64__)
Address stack_pointer(const mcontext_t& registers) {
  return registers.gregs[REG_RSP];
}

// After a call through a bad pointer there is no frame to unwind, but the caller's is intact.
void step_out_of_wild_call(mcontext_t& registers, Address fault) {
  if (registers.gregs[REG_RIP] != fault) return;
  registers.gregs[REG_RIP] = *pointer_to<Address>(registers.gregs[REG_RSP]) - 1;
  registers.gregs[REG_RSP] += sizeof(Address);
}
#else
Address stack_pointer(const mcontext_t& registers) {
  return static_cast<Address>(registers.sp);
}

void step_out_of_wild_call(mcontext_t& registers, Address fault) {
  if (static_cast<Address>(registers.pc) == fault) registers.pc = registers.regs[30] - 1;
}
#endif

bool is_stack_overflow(Address fault, Address stack) {
  constexpr Address kReachOfAFrame = 1024;
  const Address page = stack - stack % getpagesize();
  return std::abs(fault - stack) < kReachOfAFrame || msync(pointer_to(page), 1, MS_ASYNC) != 0;
}

void record_stack(Remains& remains) {
  if (const Call* owner = MovingDataOf::current; owner != nullptr && owner->is_known()) {
    copy_text(remains.function, owner->site.function->name);
    for (const auto [module, offset] : pinned_addresses(owner->site.stack)) {
      remains.frames[remains.frame_count] = {index_of_module(remains, module->c_str()), offset};
      if (++remains.frame_count == Remains::kMaxFrames) break;
    }
    return;
  }
  const ActiveCall* call = ActiveCall::current;
  if (call != nullptr) copy_text(remains.function, call->function().name);
  Unwinding unwinding{call != nullptr ? call->frame().return_address : 0};
  _Unwind_Backtrace(record_frame, &unwinding);
}

void leave_remains(int number, const siginfo_t& details, mcontext_t& registers) {
  Remains& remains = own_slot().remains;
  const mcontext_t original = registers;
  // A signal that was sent, and not caused, has a code that is not positive.
  if ((number == SIGSEGV || number == SIGBUS) && details.si_code > 0 && details.si_code != SI_KERNEL) {
    remains.has_address = true;
    remains.address = address_of(details.si_addr);
    remains.is_stack_overflow = is_stack_overflow(remains.address, stack_pointer(registers));
    step_out_of_wild_call(registers, remains.address);
  }
  record_history(remains);
  record_stack(remains);
  registers = original;
}

void on_crash(int number, siginfo_t* details, void* context) {
  if (getpid() == rank_process) {
    int none = 0;
    // If another thread has crashed first, it is about to end the process.
    if (!own_slot().remains.signal.compare_exchange_strong(none, number)) sleep(1);
    if (none == 0) leave_remains(number, *details, static_cast<ucontext_t*>(context)->uc_mcontext);
    if (is_to_be_debugged) {
      own_slot().remains.process = rank_process;
      own_slot().remains.is_held = true;
      await_debugger();
    }
    let_own_monitor_finish();
  }
  std::signal(number, SIG_DFL);
  raise(number);
}

// Every Fortran program has its handler, which only prints addresses.
bool is_gfortrans(void (*handler)(int)) {
  const std::optional<PlaceInModule> place = find_module(reinterpret_cast<Address>(handler));
  return place && std::string_view(place->path).find("/libgfortran") != std::string_view::npos;
}

}  // namespace

void catch_crashes() {
  rank_process = getpid();
  is_to_be_debugged = process_options().debug_on_error;
  if (is_to_be_debugged) admit_debuggers();
  // Another program of the same rank may have crashed before this one began.
  Remains& remains = own_slot().remains;
  if (remains.signal != 0) new (&remains) Remains{};
  // The main thread's has to outlast the exit handlers.
  immortal<SecondStack>();
  struct sigaction ours {};
  ours.sa_sigaction = on_crash;
  ours.sa_flags = SA_SIGINFO | SA_ONSTACK;
  sigfillset(&ours.sa_mask);
  for (const int number : kCrashSignals) {
    struct sigaction present {};
    sigaction(number, nullptr, &present);
    if (present.sa_handler == SIG_DFL || is_gfortrans(present.sa_handler)) sigaction(number, &ours, nullptr);
  }
}

void catch_early_crashes() {
  // A program in between may have closed the descriptor, and then it could be any file. Only shared memory has seals.
  const bool has_job = launch() && fcntl(launch()->memory_descriptor, F_GET_SEALS) >= 0;
  if (has_job && own_slot().pid == 0) catch_crashes();
}

void prepare_thread_for_crash() {
  static thread_local const SecondStack stack;
}

}  // namespace strictmpi::checks
