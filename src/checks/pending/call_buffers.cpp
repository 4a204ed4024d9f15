#include "checks/pending/call_buffers.h"

#include <absl/strings/ascii.h>

#include "checks/memory/heap.h"
#include "checks/packing/packed_types.h"
#include "checks/packing/units.h"
#include "checks/pending/inactive_buffers.h"
#include "checks/pending/thread_buffers.h"
#include "checks/pending/unset_data.h"
#include "checks/pending/window_buffers.h"
#include "checks/races/local_accesses.h"
#include "checks/reports/reporter.h"
#include "generated/catalogue.h"
#include "runtime/windows/small_accesses.h"
#include "runtime/windows/synchronization.h"

namespace strictmpi::checks {
namespace {

struct CopyOfCall {
  const Call call = current_call();
};

// The pending buffers of an RMA operation. The object can outlive its request, so it keeps its own copy of the call.
class PendingAccess final : private CopyOfCall, public PendingOperation {
 public:
  explicit PendingAccess(std::span<const BufferUse> uses)
      : PendingOperation(uses, PendingBuffer::Purpose::kTransfer, call) {}
};

// The pending buffers of a send or receive, which lie in the record of its request.
class PendingMessage final : public PendingOperation {
 public:
  using PendingOperation::PendingOperation;
  STRICTMPI_HOT ~PendingMessage() override = default;

  static void* operator new(std::size_t /*bytes*/, WatcherRoom& room) { return &room; }
  static void operator delete(void* /*memory*/) {}
};
static_assert(sizeof(PendingMessage) <= sizeof(WatcherRoom));
static_assert(alignof(PendingMessage) <= alignof(WatcherRoom));

STRICTMPI_RARE void report_call_in_operation() {
  if (!std::string_view(current_function()).starts_with("MPI_File_"))
    report(
        problem::OpCommunicates{current_function(), running_user_operation->label(), running_user_operation->made()});
}

STRICTMPI_RARE void check_packed_sends(std::span<const BufferUse> uses, const ErrorTarget* owner) {
  if (owner == nullptr || owner->kind() != Kind::kComm) return;
  for (const BufferUse& use : uses) {
    if (use.use == Use::kRead) sent_as_packed(use.buffer, static_cast<const Comm&>(*owner));
  }
}

}  // namespace

void CallBuffers::check_communication(const ErrorTarget* owner) const {
  if (is_pedantic) check_packed_sends(uses_, owner);
  if (running_user_operation != nullptr) report_call_in_operation();
  if (may_assert_memory_kinds) check_memory_kinds(uses_, owner);
}

void CallBuffers::add_constant(const Buffer& buffer, Name name) {
  if (buffer.bytes() == 0) return;
  watch_heap_block(buffer.address);
  uses_.emplace_back(buffer, Use::kRead, name).is_constant = true;
}

bool CallBuffers::have_finding() const {
  return std::ranges::any_of(uses_, [](const BufferUse& use) { return use.placement.has_finding; });
}

STRICTMPI_RARE void CallBuffers::note_whether_read(BufferUse& use) const {
  const std::string function = absl::AsciiStrToLower(current_function());
  auto is_named = [&](const char* part) { return function.find(part) != std::string::npos; };
  const bool sends_and_replaces =
      is_named("replace") && current_call().describe().find("dest=MPI_PROC_NULL") == std::string::npos;
  const bool replaces_input = sends_and_replaces || (has_in_place_ && (is_named("reduce") || is_named("scan")));
  use.must_be_set = !use.placement.has_finding && (use.use == Use::kRead || replaces_input);
}

void CallBuffers::claim_if_written_to_file(BufferUse& use) {
  const std::string_view function = current_function();
  if (function.starts_with("MPI_File_iwrite") || function.find("_begin") != function.npos) use.claimed = Use::kWrite;
}

Outcome CallBuffers::run_on_forked_thread(const Ref<Request>& request) const {
  const VectorClock at_start = LogicalThread::current().known();
  Outcome outcome = strictmpi::run(request);
  check_against_other_threads(uses_, outcome.status, at_start);
  return outcome;
}

void CallBuffers::use_now() const {
  // A callback, such as a reduction, is meant to work on pending buffers.
  if (Unlocked::depth > 0) return;
  for (const BufferUse& use : uses_) {
    report_if_in_use(use);
    if (use.must_be_set) report_if_unset(use.buffer, use.name, current_call());
    note_buffer_use(use.buffer, use.use);
  }
}

STRICTMPI_HOT Outcome CallBuffers::run(const Ref<Request>& request) const {
  std::span<const BufferUse> unwatched = uses_;
  if (has_shortage_) [[unlikely]] {
    track_until_complete(request);
    unwatched = {};
  } else {
    may_communicate(request->owner());
  }

  for (const BufferUse& use : unwatched) {
    report_if_in_use(use);
    if (use.must_be_set) report_if_unset(use.buffer, use.name, current_call());
    if (use.use == Use::kRead) note_buffer_use(use.buffer, use.use);
  }
  Outcome outcome = LogicalThread::forked == nullptr ? strictmpi::run(request) : run_on_forked_thread(request);
  // A receive's write happens after whatever the receive has waited for, so the write is recorded last.
  for (const BufferUse& use : unwatched) {
    if (use.use != Use::kWrite) continue;
    note_buffer_use(use.buffer, use.use);
    if (Observer::knows_packed_types) note_overwritten(use.buffer);
  }
  return outcome;
}

[[gnu::noinline]] STRICTMPI_HOT Ref<Request> CallBuffers::track_until_complete(Ref<Request> request,
                                                                               PendingBuffer::Purpose purpose) const {
  may_communicate(request->owner());
  if (uses_.empty()) return request;
  if (!request->made().is_known()) request->record_creating_call();
  if (WatcherRoom* room = request->watcher_room()) {
    request->watcher = new (*room) PendingMessage(uses_, purpose, request->made());
  } else {
    request->watcher = new PendingOperation(uses_, purpose, request->made());
  }
  if (is_pedantic) remember_if_persistent(*request, uses_);
  return request;
}

STRICTMPI_HOT void CallBuffers::start_transfer(const RemoteBuffer& target,
                                               absl::FunctionRef<Ref<Request>()> make_request,
                                               Ref<Watcher>* last_watcher) const {
  may_communicate(&target.window);
  if (uses_.empty()) return make_request()->start();
  const BufferUse& origin = uses_.front();
  const bool can_reuse = last_watcher != nullptr && *last_watcher && !(*last_watcher)->is_shared();
  auto* const operation =
      can_reuse ? static_cast<PendingAccess*>(last_watcher->get()) : new PendingAccess({&origin, 1});
  Ref<PendingOperation> kept = operation;
  if (last_watcher != nullptr && !can_reuse) *last_watcher = kept;
  operation->starting();
  if (try_small_access(origin.buffer, target, origin.use == Use::kRead)) {
    operation->copied_at_once();
    return add_origin_buffers(target.window, target.rank, std::move(kept));
  }
  const Ref<Request> request = make_request();
  request->watcher = kept;
  request->start();
  add_origin_buffers(target.window, target.rank, std::move(kept));
  throttle_accesses();
}

STRICTMPI_HOT Ref<Request> CallBuffers::start_access(Ref<Request> request, const Window& window, int rank) const {
  may_communicate(&window);
  if (uses_.empty()) return started(std::move(request));
  const Ref<PendingOperation> operation = new PendingAccess(uses_);
  request->watcher = operation;
  request->start();
  add_origin_buffers(window, rank, operation);
  return request;
}

}  // namespace strictmpi::checks
