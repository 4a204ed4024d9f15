#include "monitor/hangs/running_stack.h"

#include <elfutils/libdwfl.h>
#include <sys/ptrace.h>
#include <sys/wait.h>

#include <memory>

#include "runtime/config/timeouts.h"

namespace strictmpi::monitor {
namespace {

constexpr std::size_t kMostFramesRead = 32;

// Waits for the ptrace stop. WNOWAIT leaves the event pending, so that the supervisor can still collect an exit and no
// signal is lost.
bool has_stopped(pid_t process) {
  for (const Clock::time_point end = Clock::now() + timeout::kStoppingRank; Clock::now() < end;
       sleep_for(timeout::kStoppingRankInterval)) {
    siginfo_t event{};
    if (waitid(P_PID, process, &event, WSTOPPED | WNOHANG | WNOWAIT | __WALL) != 0) return false;
    if (event.si_pid != 0 && event.si_code == CLD_TRAPPED) return true;
  }
  return false;
}

int add_frame(Dwfl_Frame* frame, void* argument) {
  auto& stack = *static_cast<CodeStack*>(argument);
  Dwarf_Addr address = 0;
  bool was_interrupted = false;
  if (!dwfl_frame_pc(frame, &address, &was_interrupted)) return DWARF_CB_ABORT;

  Dwfl_Module* module = dwfl_addrmodule(dwfl_thread_dwfl(dwfl_frame_thread(frame)), address);
  GElf_Addr bias = 0;
  if (module == nullptr || dwfl_module_getelf(module, &bias) == nullptr) return DWARF_CB_ABORT;
  const char* path = dwfl_module_info(module, nullptr, nullptr, nullptr, nullptr, nullptr, nullptr, nullptr);
  // Frames are return addresses, which lie one past their instruction. The kernel's own code is in no file.
  if (*path == '/') stack.push_back({path, static_cast<Address>(address - bias) + (was_interrupted ? 1 : 0)});
  return stack.size() < kMostFramesRead ? DWARF_CB_OK : DWARF_CB_ABORT;
}

void trace(pid_t process, CodeStack& stack) {
  if (ptrace(PTRACE_SEIZE, process, nullptr, nullptr) != 0) return;
  if (ptrace(PTRACE_INTERRUPT, process, nullptr, nullptr) != 0 || !has_stopped(process)) return;

  static constexpr Dwfl_Callbacks kCallbacks{dwfl_linux_proc_find_elf, dwfl_build_id_find_debuginfo, nullptr, nullptr};
  const std::unique_ptr<Dwfl, decltype(&dwfl_end)> session(dwfl_begin(&kCallbacks), dwfl_end);
  const bool is_attached = session && dwfl_linux_proc_report(session.get(), process) == 0 &&
                           dwfl_report_end(session.get(), nullptr, nullptr) == 0 &&
                           dwfl_linux_proc_attach(session.get(), process, true) == 0;
  if (is_attached) dwfl_getthread_frames(session.get(), process, add_frame, &stack);
}

}  // namespace

CodeStack read_running_stack(pid_t process) {
  CodeStack stack;
  // When the tracing thread ends, the kernel detaches the process and lets it run on, whatever state it was found in.
  std::thread([&] { trace(process, stack); }).join();
  return stack;
}

}  // namespace strictmpi::monitor
