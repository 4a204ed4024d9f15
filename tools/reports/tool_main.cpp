#include "reports/tool_main.h"

#include <pthread.h>
#include <sys/resource.h>
#include <ucontext.h>

#include <memory>

#include "reports/output.h"
#include "reports/output_queue.h"
#include "runtime/base/standard_streams.h"
#include "runtime/config/exit_status.h"

namespace strictmpi::reports {
namespace {

// libdw and the demangler put much on the stack.
constexpr std::size_t kStackBytes = 8 << 20;

int run_and_flush(const std::function<int()>& body) {
  int status = kUsageStatus;
  try {
    status = body();
  } catch (const std::exception& error) {
    print_diagnostic(error.what());
  }
  output_queue().flush();
  return status == 0 && output_queue().has_failed() ? kUsageStatus : status;
}

void enlarge_stacks_of_threads() {
  pthread_attr_t defaults;
  pthread_attr_init(&defaults);
  pthread_attr_setstacksize(&defaults, kStackBytes);
  pthread_setattr_default_np(&defaults);
  pthread_attr_destroy(&defaults);
}

// The stack limit itself is not raised, since `ulimit -s` may have fixed it, and the ranks are to inherit it.
void call_on_own_stack(const std::function<void()>& function) {
  // makecontext() can pass no pointer.
  static const std::function<void()>* called = nullptr;
  called = &function;
  const auto stack = std::make_unique_for_overwrite<std::byte[]>(kStackBytes);
  ucontext_t caller{};
  ucontext_t callee{};
  getcontext(&callee);
  callee.uc_stack = {.ss_sp = stack.get(), .ss_flags = 0, .ss_size = kStackBytes};
  callee.uc_link = &caller;
  void (*const entry)() = [] { (*called)(); };
  makecontext(&callee, entry, 0);
  swapcontext(&caller, &callee);
  called = nullptr;
}

}  // namespace

int run_tool(const std::function<int()>& body) {
  const StandardStreamsReserved reserved;
  rlimit stack{};
  getrlimit(RLIMIT_STACK, &stack);
  if (stack.rlim_cur >= kStackBytes) return run_and_flush(body);

  enlarge_stacks_of_threads();
  int status = 0;
  call_on_own_stack([&] { status = run_and_flush(body); });
  return status;
}

}  // namespace strictmpi::reports
