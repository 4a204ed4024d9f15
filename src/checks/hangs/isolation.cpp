#include "checks/hangs/isolation.h"

#include <absl/strings/match.h>
#include <fcntl.h>
#include <link.h>
#include <linux/filter.h>
#include <linux/seccomp.h>
#include <sched.h>
#include <sys/mman.h>
#include <sys/prctl.h>
#include <sys/syscall.h>
#include <sys/time.h>
#include <sys/wait.h>
#include <unistd.h>

#include <csignal>
#include <cstring>
#include <fstream>
#include <map>
#include <set>

#include "checks/happens_before/forwarders.h"
#include "checks/memory/heap.h"
#include "runtime/calls/call.h"
#include "runtime/config/timeouts.h"
#include "runtime/windows/small_accesses.h"

namespace strictmpi::checks {
namespace {

constexpr Count kPage = 4096;
constexpr Count kMostChangedPages = 256;
constexpr Count kSignalStackBytes = 64 << 10;

struct PageCopy {
  Address address;
  std::byte bytes[kPage];
};

struct Scratch {
  std::byte signal_stack[kSignalStackBytes];
  PageCopy pages[kMostChangedPages];
};

// All of this lies in the library's data or in `scratch`, and so is not watched.
struct Watch {
  Scratch* scratch = nullptr;
  Count changed_pages = 0;
  Address stack_begin = 0;
  std::span<const Interval> watched = {};
  std::span<const Interval> code = {};
  std::optional<CallersRegisters> registers = std::nullopt;
};
constinit Watch watch;

Address page_of(Address address) {
  return address & ~(kPage - 1);
}

void begin_to_track(Address page) {
  if (watch.changed_pages == kMostChangedPages || mprotect(pointer_to(page), kPage, PROT_READ | PROT_WRITE) != 0)
    give_up_in_isolation();
  PageCopy& copy = watch.scratch->pages[watch.changed_pages++];
  copy.address = page;
  std::memcpy(copy.bytes, pointer_to(page), kPage);
}

// RDRAND and RDSEED cannot be trapped, so no page with their opcodes may run. Both are 0F C7 and a byte from F0.
void begin_to_run(Address page, Interval code) {
  const auto* end = pointer_to<std::uint8_t>(std::min(page + kPage + 2, code.end));
  for (const auto* byte = pointer_to<std::uint8_t>(page); byte + 2 < end; ++byte) {
    if (byte[0] == 0x0F && byte[1] == 0xC7 && byte[2] >= 0xF0) give_up_in_isolation();
  }
  if (mprotect(pointer_to(page), kPage, PROT_READ | PROT_EXEC) != 0) give_up_in_isolation();
}

void on_fault(int /*signal*/, siginfo_t* fault, void* /*context*/) {
  const Address page = page_of(address_of(fault->si_addr));
  auto has_page = [page](Interval memory) { return memory.begin <= page && page < memory.end; };
  const auto code = std::ranges::find_if(watch.code, has_page);
  if (code != watch.code.end()) return begin_to_run(page, *code);
  const bool is_watched = std::ranges::any_of(watch.watched, has_page);
  const std::span tracked(watch.scratch->pages, watch.changed_pages);
  if (!is_watched || std::ranges::count(tracked, page, &PageCopy::address) > 0) give_up_in_isolation();
  begin_to_track(page);
}

void handle_signals() {
  const stack_t stack{watch.scratch->signal_stack, 0, kSignalStackBytes};
  sigaltstack(&stack, nullptr);
  struct sigaction action {};
  action.sa_flags = SA_SIGINFO | SA_ONSTACK;
  sigfillset(&action.sa_mask);
  for (int number = 1; number < SIGRTMIN; ++number) {
    action.sa_sigaction = number == SIGSEGV ? on_fault : [](int, siginfo_t*, void*) { give_up_in_isolation(); };
    sigaction(number, &action, nullptr);
  }
  sigset_t none;
  sigemptyset(&none);
  sigprocmask(SIG_SETMASK, &none, nullptr);
  const itimerval limit{{}, {std::chrono::ceil<std::chrono::seconds>(timeout::kLoopProof).count(), 0}};
  setitimer(ITIMER_PROF, &limit, nullptr);
}

// A sleep returns at once. So do select() and poll() with no descriptors, which serve as sleeps too.
bool forbid_system_calls(int answer_pipe) {
  auto load = [](std::uint32_t offset) { return sock_filter BPF_STMT(BPF_LD | BPF_W | BPF_ABS, offset); };
  auto unless = [](std::uint32_t value, std::uint8_t skipped) {
    return sock_filter BPF_JUMP(BPF_JMP | BPF_JEQ | BPF_K, value, 0, skipped);
  };
  auto give = [](std::uint32_t verdict) { return sock_filter BPF_STMT(BPF_RET | BPF_K, verdict); };
  const sock_filter allow = give(SECCOMP_RET_ALLOW);
  const sock_filter skip = give(SECCOMP_RET_ERRNO);
  const sock_filter trap = give(SECCOMP_RET_TRAP);
  const sock_filter first_argument = load(offsetof(seccomp_data, args[0]));
  // clang-format off
  sock_filter filter[] = {
      load(offsetof(seccomp_data, nr)),
      unless(SYS_mprotect, 1), allow,
      unless(SYS_rt_sigreturn, 1), allow,
      unless(SYS_exit_group, 1), allow,
      unless(SYS_nanosleep, 1), skip,
      unless(SYS_clock_nanosleep, 1), skip,
      unless(SYS_sched_yield, 1), skip,
      unless(SYS_pselect6, 4), first_argument, unless(0, 1), skip, trap,
      unless(SYS_write, 3), first_argument, unless(answer_pipe, 1), allow,
      trap};
  // clang-format on
  const sock_fprog program{std::size(filter), filter};
  return prctl(PR_SET_NO_NEW_PRIVS, 1, 0, 0, 0) == 0 && prctl(PR_SET_SECCOMP, SECCOMP_MODE_FILTER, &program) == 0;
}

[[maybe_unused]] Interval find_library_data() {
  Interval found;
  auto look = [](dl_phdr_info* module, std::size_t /*size*/, void* result) {
    for (const ElfW(Phdr) & segment : std::span(module->dlpi_phdr, module->dlpi_phnum)) {
      const auto begin = static_cast<Address>(module->dlpi_addr + segment.p_vaddr);
      const auto end = static_cast<Address>(begin + segment.p_memsz);
      if (segment.p_type != PT_LOAD || address_of(&watch) < begin || address_of(&watch) >= end) continue;
      *static_cast<Interval*>(result) = {page_of(begin), page_of(end + kPage - 1)};
    }
    return 0;
  };
  dl_iterate_phdr(look, &found);
  return found;
}

// The stack below `stack_pointer` is the library's, or unused.
bool are_pages_unchanged(Address stack_pointer) {
  return std::ranges::all_of(std::span(watch.scratch->pages, watch.changed_pages), [&](const PageCopy& copy) {
    const bool is_stack = copy.address >= watch.stack_begin && copy.address < stack_pointer;
    const Count unused = is_stack ? std::min(stack_pointer - copy.address, kPage) : 0;
    return std::memcmp(copy.bytes + unused, pointer_to(copy.address + unused), kPage - unused) == 0;
  });
}

void save_pages() {
  for (PageCopy& copy : std::span(watch.scratch->pages, watch.changed_pages))
    std::memcpy(copy.bytes, pointer_to(copy.address), kPage);
}

}  // namespace

std::optional<IsolationPlan> plan_isolation() {
#if defined(__x86_64__)
  IsolationPlan plan{{}, {}, {}, find_library_data()};
  // Even a private mapping shows what others write to its file. Files with code in them are taken to be constant.
  std::multimap<unsigned long, Interval> of_data_files;
  std::set<unsigned long> code_files;
  std::ifstream maps("/proc/self/maps");
  for (std::string line; std::getline(maps, line);) {
    unsigned long begin = 0;
    unsigned long end = 0;
    char access[5] = {};
    unsigned long inode = 0;
    if (std::sscanf(line.c_str(), "%lx-%lx %4s %*x %*s %lu", &begin, &end, access, &inode) != 4) return std::nullopt;
    const Interval memory{static_cast<Address>(begin), static_cast<Address>(end)};
    if (memory.begin <= address_of(&plan) && address_of(&plan) < memory.end) plan.stack_begin = memory.begin;
    if (inode != 0) of_data_files.emplace(inode, memory);
    if (access[2] == 'x') code_files.insert(inode);
    if (access[3] == 's' || absl::StrContains(line, " [vvar") || absl::EndsWith(line, " [vdso]")) {
      plan.to_hide.push_back(memory);
    } else if (access[2] == 'x' && access[1] != 'w') {
      if (access[0] == 'r' && !is_system_module(line)) plan.code.push_back(memory);
    } else if (access[1] == 'w') {
      // The kernel can merge the library's data with a neighbour.
      plan.to_watch.push_back({memory.begin, std::min(memory.end, plan.library_data.begin)});
      plan.to_watch.push_back({std::max(memory.begin, plan.library_data.end), memory.end});
    }
  }
  for (const auto& [inode, memory] : of_data_files) {
    if (code_files.contains(inode)) continue;
    plan.to_hide.push_back(memory);
    std::erase_if(plan.to_watch, [begin = memory.begin](Interval watched) { return watched.begin == begin; });
  }
  std::erase_if(plan.to_watch, [](Interval memory) { return memory.begin >= memory.end; });
  if (plan.stack_begin != 0) return plan;
#endif
  return std::nullopt;
}

ProcessCopy copy_process() {
  int ends[2];
  if (pipe2(ends, O_CLOEXEC | O_NONBLOCK) != 0) return {};
  Descriptor reader(ends[0]);
  Descriptor writer(ends[1]);
  // Unlike fork(), this runs no handler of the program's, sends no SIGCHLD, and is not seen by a debugger.
  const auto copy = static_cast<pid_t>(syscall(SYS_clone, CLONE_UNTRACED, 0, 0, 0, 0));
  if (copy != 0) {
    if (copy > 0) TEMP_FAILURE_RETRY(waitpid(copy, nullptr, __WALL));
    return {false, std::move(reader)};
  }
  // Another thread may have been waiting for the lock, and does not exist here.
  new (&library_lock) Lock();
  library_lock.lock();
  // The copy will have no inbox.
  small_puts = {};
  // The tracker holds freed blocks back, so a loop that allocates would not repeat its state.
  stop_tracking_heap();
  return {true, std::move(writer)};
}

void isolate(const IsolationPlan& plan, int answer_pipe) {
  const std::size_t list_bytes = (plan.to_watch.size() + plan.code.size()) * sizeof(Interval);
  void* scratch =
      mmap(nullptr, sizeof(Scratch) + list_bytes, PROT_READ | PROT_WRITE, MAP_PRIVATE | MAP_ANONYMOUS, -1, 0);
  if (scratch == MAP_FAILED) give_up_in_isolation();
  auto* watched = reinterpret_cast<Interval*>(static_cast<Scratch*>(scratch) + 1);
  Interval* code = std::ranges::copy(plan.to_watch, watched).out;
  std::ranges::copy(plan.code, code);
  watch = {static_cast<Scratch*>(scratch), 0, plan.stack_begin, {watched, code}, {code, plan.code.size()}};

  prctl(PR_SET_PDEATHSIG, SIGKILL);
  prctl(PR_SET_DUMPABLE, 0);
  handle_signals();
  for (const Interval memory : plan.to_hide) munmap(pointer_to(memory.begin), memory.length());
  if (prctl(PR_SET_TSC, PR_TSC_SIGSEGV) != 0 || !forbid_system_calls(answer_pipe)) give_up_in_isolation();

  // The kernel writes beside the thread pointer by itself, for restartable sequences, and cannot take a fault there.
  const Address thread = address_of(__builtin_thread_pointer());
  const Interval own_pages{page_of(thread - kPage), page_of(thread + kPage) + kPage};
  for (const Interval memory : watch.code) {
    if (mprotect(pointer_to(memory.begin), memory.length(), PROT_READ) != 0) give_up_in_isolation();
  }
  for (const Interval memory : watch.watched) {
    for (const Interval part : {Interval{memory.begin, std::min(memory.end, own_pages.begin)},
                                Interval{std::max(memory.begin, own_pages.end), memory.end}}) {
      if (part.begin < part.end && mprotect(pointer_to(part.begin), part.length(), PROT_READ) != 0)
        give_up_in_isolation();
    }
    for (Address page = std::max(memory.begin, own_pages.begin); page < std::min(memory.end, own_pages.end);
         page += kPage)
      begin_to_track(page);
  }
}

bool has_saved_state(EntryFrame entry, bool saves) {
  const std::optional<CallersRegisters> registers = read_callers_registers(entry);
  if (!registers) give_up_in_isolation();
  if (watch.registers == registers && are_pages_unchanged(registers->stack_pointer)) return true;
  if (saves) {
    watch.registers = registers;
    save_pages();
  }
  return false;
}

void answer_from_isolation(int answer_pipe, Bytes answer) {
  syscall(SYS_write, answer_pipe, answer.data(), answer.size());
  give_up_in_isolation();
}

void give_up_in_isolation() {
  while (true) syscall(SYS_exit_group, 0);
}

}  // namespace strictmpi::checks
