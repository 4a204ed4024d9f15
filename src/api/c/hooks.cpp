// The exported functions that are called by the hooks which -fsanitize=mpi links into a program. Each forwards to the
// checks.

#include "checks/happens_before/openmp_threads.h"
#include "checks/instrumented/loads_and_stores.h"
#include "checks/instrumented/new_frames.h"
#include "checks/memory/heap.h"

using strictmpi::address_of;
namespace checks = strictmpi::checks;
namespace hooks = strictmpi::hooks;

int strictmpi_hook_is_watching = 0;
std::uint32_t strictmpi_hook_filter[hooks::kFilterPages];
int strictmpi_hook_wants_frames = 0;

void strictmpi_hook_install() {
  checks::live_mark_count = &strictmpi_hook_is_watching;
  checks::marks_by_page = strictmpi_hook_filter;
  checks::is_instrumented = true;
  strictmpi_hook_wants_frames = checks::reports_unset_data ? 1 : 0;
}

void strictmpi_hook_enter(const void* return_address) {
  checks::fill_unset_locals({address_of(return_address), address_of(__builtin_frame_address(0))});
}

// A function of its own, so that the fast path needs no frame.
[[gnu::noinline]] static void check_touch(strictmpi::Address address, strictmpi::Count bytes, hooks::Touch touch,
                                          strictmpi::Address instruction) {
  checks::check_load_or_store(address, bytes, touch, {instruction, address_of(__builtin_frame_address(0))});
}

void strictmpi_hook_touch(const volatile void* address, std::size_t bytes, hooks::Touch touch,
                          const void* return_address) {
  const strictmpi::Address start = address_of(const_cast<const void*>(address));
  const auto length = static_cast<strictmpi::Count>(bytes);
  if (checks::is_plain(touch) && checks::continues_sweep(start, length, address_of(return_address))) return;
  check_touch(start, length, touch, address_of(return_address));
}

hooks::Fork* strictmpi_hook_fork() {
  return checks::fork_logical_thread();
}

void strictmpi_hook_begin_work(hooks::Fork* fork) {
  checks::begin_forked_work(*fork);
}

void strictmpi_hook_end_work() {
  checks::end_forked_work();
}

void strictmpi_hook_drop_fork(hooks::Fork* fork) {
  checks::drop_fork(fork);
}

void strictmpi_hook_thread_event(hooks::ThreadEvent event) {
  checks::follow_thread_event(event);
}
