// The signal handler takes none of the library's locks and allocates nothing, since the crash may have been in malloc.

#include "checks/crashes/crash.h"

#include <sched.h>
#include <sys/mman.h>
#include <sys/prctl.h>
#include <sys/syscall.h>
#include <sys/wait.h>
#include <ucontext.h>
#include <unwind.h>

#include <fcntl.h>
#include <csignal>
#include <cstring>

#include "checks/reports/debugger.h"
#include "checks/variables/received_pointers.h"
#include "runtime/base/per_thread.h"
#include "runtime/calls/modules.h"
#include "runtime/config/launch.h"
#include "runtime/config/options.h"
#include "runtime/config/timeouts.h"
#include "runtime/state/job.h"
#include "runtime/state/monitor_link.h"

namespace strictmpi::checks {
namespace {

constexpr int kCrashSignals[] = {SIGSEGV, SIGBUS, SIGFPE, SIGILL, SIGABRT, SIGTRAP, SIGSYS, SIGXCPU, SIGXFSZ};
// Only this many frames of a recursion are kept, to leave room for the frames where it began.
constexpr int kMaxRepeatedFrames = 3;

// The rank's process id. A forked child inherits the handler and the shared memory, but is not a rank.
pid_t rank_process = 0;
bool is_to_be_debugged = false;

class AlternateStack {
 public:
  AlternateStack() {
    stack_t present{};
    sigaltstack(nullptr, &present);
    if ((present.ss_flags & SS_DISABLE) == 0) return;
    memory_.reset(new std::byte[kBytes]);
    const stack_t ours{.ss_sp = memory_.get(), .ss_flags = 0, .ss_size = kBytes};
    sigaltstack(&ours, nullptr);
  }

  ~AlternateStack() {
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

int index_of_module(CrashRecord& crash_record, std::string_view path) {
  for (int index = 0; index < crash_record.module_count; ++index) {
    if (crash_record.modules[index] == path) return index;
  }
  if (crash_record.module_count == CrashRecord::kMaxModules) return -1;
  copy_text(crash_record.modules[crash_record.module_count], path);
  return crash_record.module_count++;
}

CrashRecord::Frame frame_at(Address address) {
  const std::optional<PlaceInModule> place = find_module(address);
  if (!place) return {-1, address};
  return {index_of_module(own_slot().crash_record, place->path), place->offset};
}

struct Unwinding {
  // The return address of the MPI call that crashed, or zero if the crash was outside MPI.
  Address entry;
  bool has_reached_program = false;
  Address previous = 0;
  int repeats = 0;
};

_Unwind_Reason_Code record_frame(_Unwind_Context* context, void* argument) {
  auto& unwinding = *static_cast<Unwinding*>(argument);
  CrashRecord& crash_record = own_slot().crash_record;
  int was_interrupted = 0;
  const auto address = static_cast<Address>(_Unwind_GetIPInfo(context, &was_interrupted));
  unwinding.has_reached_program |= unwinding.entry != 0 ? address == unwinding.entry : was_interrupted != 0;
  if (!unwinding.has_reached_program || address == 0) return _URC_NO_REASON;

  unwinding.repeats = std::exchange(unwinding.previous, address) == address ? unwinding.repeats + 1 : 0;
  if (unwinding.repeats >= kMaxRepeatedFrames) return _URC_NO_REASON;
  // Frames are return addresses, which lie one past their instruction.
  crash_record.native.frames[crash_record.native.count] = frame_at(address + was_interrupted);
  return ++crash_record.native.count < CrashRecord::kMaxFrames ? _URC_NO_REASON : _URC_END_OF_STACK;
}

void record_history(CrashRecord& crash_record) {
  for (int age = ActiveCall::current != nullptr ? 1 : 0; age < call_history.size(); ++age) {
    CrashRecord::EarlierCall& call = crash_record.calls[crash_record.call_count];
    copy_text(call.function, call_history.latest(age).function->name);
    call.frame = frame_at(call_history.latest(age).return_address);
    ++crash_record.call_count;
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

void record_pinned(CrashRecord& crash_record, CrashRecord::Stack& stack, std::span<const PinnedAddress> addresses) {
  for (const auto [module, offset] :
       addresses.first(std::min<std::size_t>(addresses.size(), CrashRecord::kMaxFrames))) {
    stack.frames[stack.count] = {index_of_module(crash_record, module->path), offset};
    ++stack.count;
  }
}

// Reading Python's frames takes locks and allocates, which may hang or crash now. So a copy of the process does it.
void record_python_stack(CrashRecord& crash_record) {
  const auto copy = static_cast<pid_t>(syscall(SYS_clone, CLONE_UNTRACED, 0, 0, 0, 0));
  if (copy > 0) TEMP_FAILURE_RETRY(waitpid(copy, nullptr, __WALL));
  if (copy != 0) return;
  prctl(PR_SET_DUMPABLE, 0);
  std::signal(SIGALRM, SIG_DFL);
  sigset_t only_alarm;
  sigemptyset(&only_alarm);
  sigaddset(&only_alarm, SIGALRM);
  sigprocmask(SIG_UNBLOCK, &only_alarm, nullptr);
  alarm(std::chrono::ceil<std::chrono::seconds>(timeout::kInterpreterLock).count());
  constexpr std::size_t kMostFrames = CrashRecord::kMaxModules / 2;
  if (const PythonStack* stack = read_python_stack())
    record_pinned(crash_record, crash_record.python, std::span(*stack).first(std::min(stack->size(), kMostFrames)));
  _exit(0);
}

void record_stack(CrashRecord& crash_record) {
  if (const Call* owner = BufferAccessScope::current; owner != nullptr && owner->is_known()) {
    copy_text(crash_record.function, owner->site.function->name);
    return record_pinned(crash_record, crash_record.native, pinned_addresses(owner->site.stack));
  }
  const ActiveCall* call = ActiveCall::current;
  if (call != nullptr) copy_text(crash_record.function, call->function().name);
  Unwinding unwinding{call != nullptr ? call->frame().return_address : 0};
  _Unwind_Backtrace(record_frame, &unwinding);
  if (is_in_python) record_python_stack(crash_record);
}

void write_crash_record(int number, const siginfo_t& details, mcontext_t& registers) {
  CrashRecord& crash_record = own_slot().crash_record;
  const mcontext_t original = registers;
  // A signal that was sent by a process, not caused by a fault, has a code that is not positive.
  if ((number == SIGSEGV || number == SIGBUS) && details.si_code > 0 && details.si_code != SI_KERNEL) {
    crash_record.has_address = true;
    crash_record.address = address_of(details.si_addr);
    crash_record.is_stack_overflow = is_stack_overflow(crash_record.address, stack_pointer(registers));
    step_out_of_wild_call(registers, crash_record.address);
  }
  record_history(crash_record);
  record_stack(crash_record);
  registers = original;
  const Site receiver = crash_record.has_address ? receiver_of_pointer_to(crash_record.address) : Site();
  if (receiver.function == nullptr) return;
  copy_text(crash_record.receiving_function, receiver.function->name);
  record_pinned(crash_record, crash_record.receiving, pinned_addresses(receiver.stack));
}

void on_crash(int number, siginfo_t* details, void* context) {
  if (getpid() == rank_process) {
    int none = 0;
    // If another thread has crashed first, that thread is about to end the process.
    if (!own_slot().crash_record.signal.compare_exchange_strong(none, number)) sleep_for(timeout::kSecondCrash);
    if (none == 0) write_crash_record(number, *details, static_cast<ucontext_t*>(context)->uc_mcontext);
    if (is_to_be_debugged) {
      own_slot().crash_record.process = rank_process;
      own_slot().crash_record.is_held = true;
      await_debugger();
    }
    wait_for_own_monitor();
  }
  std::signal(number, SIG_DFL);
  raise(number);
}

// libgfortran installs a handler in every Fortran program. That handler only prints addresses, so it is replaced.
bool is_gfortrans(void (*handler)(int)) {
  const std::optional<PlaceInModule> place = find_module(reinterpret_cast<Address>(handler));
  return place && std::string_view(place->path).find("/libgfortran") != std::string_view::npos;
}

}  // namespace

void catch_crashes() {
  rank_process = getpid();
  is_to_be_debugged = process_options().debug_on_error;
  if (is_to_be_debugged) allow_debugger_attach();
  // Another program of the same rank may have crashed before this one began.
  CrashRecord& crash_record = own_slot().crash_record;
  if (crash_record.signal != 0) new (&crash_record) CrashRecord{};
  // The main thread's alternate stack has to outlive the exit handlers.
  singleton<AlternateStack>();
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
  // A wrapper between mpiexec and this program may have closed the descriptor.
  const bool has_job = launch() && launch()->memory.is_intact();
  if (has_job && own_slot().pid == 0) catch_crashes();
}

void prepare_thread_for_crash() {
  PerThread<AlternateStack>::get();
}

}  // namespace strictmpi::checks
