#include "checks/pending/call_buffers.h"

#include "checks/pending/window_loans.h"
#include "checks/races/local_accesses.h"

namespace strictmpi::checks {
namespace {

struct CopyOfCall {
  const Call call = current_call();
};

// It can outlast its request.
class PendingAccess final : private CopyOfCall, public PendingOperation {
 public:
  explicit PendingAccess(std::span<const BufferUse> uses) : PendingOperation(uses, Loan::Purpose::kTransfer, call) {}
};

}  // namespace

bool CallBuffers::have_finding() const {
  return std::ranges::any_of(uses_, [](const BufferUse& use) { return use.placement.has_finding; });
}

void CallBuffers::use_now() const {
  // A callback, such as a reduction, is meant to work on pending buffers.
  if (Unlocked::depth > 0) return;
  for (const BufferUse& use : uses_) {
    report_if_in_use(use);
    note_buffer_use(use.buffer, use.use, current_call().site);
  }
}

STRICTMPI_HOT Outcome CallBuffers::run(const Ref<Request>& request) const {
  const bool may_fall_short =
      std::ranges::any_of(uses_, [](const BufferUse& use) { return static_cast<bool>(use.placement.shortage); });
  if (may_fall_short) return strictmpi::run(lend_to(request));

  for (const BufferUse& use : uses_) {
    report_if_in_use(use);
    if (use.use == Use::kRead) note_buffer_use(use.buffer, use.use, current_call().site);
  }
  Outcome outcome = strictmpi::run(request);
  // A receive writes after what it has waited for.
  for (const BufferUse& use : uses_) {
    if (use.use == Use::kWrite) note_buffer_use(use.buffer, use.use, current_call().site);
  }
  return outcome;
}

[[gnu::noinline]] STRICTMPI_HOT Ref<Request> CallBuffers::lend_to(Ref<Request> request, Loan::Purpose purpose) const {
  if (uses_.empty()) return request;
  if (!request->made().is_known()) request->note_maker();
  request->watcher = new PendingOperation(uses_, purpose, request->made());
  return request;
}

STRICTMPI_HOT Ref<Request> CallBuffers::start_access(Ref<Request> request, const Window& window, int rank) const {
  if (uses_.empty()) return started(std::move(request));
  const Ref<PendingOperation> operation = new PendingAccess(uses_);
  request->watcher = operation;
  request->start();
  add_origin_buffers(window, rank, operation);
  return request;
}

}  // namespace strictmpi::checks
