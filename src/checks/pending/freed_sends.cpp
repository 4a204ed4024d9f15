#include "checks/pending/freed_sends.h"

#include "checks/pending/operation.h"
#include "runtime/clocks/logical_thread.h"
#include "runtime/state/job.h"
#include "runtime/windows/window.h"

namespace strictmpi::checks {
namespace {

struct FreedSend {
  // The buffers lie in the request, or refer to it, so an assignment has to drop them first.
  Ref<PendingOperation> buffers;
  Ref<Request> request;
  VectorClock clock;
};

// Another thread could learn of the completion, and tell this one unseen.
bool can_learn_only_by_own_calls() {
  const bool is_only_caller = job().thread_level < ThreadLevel::kSerialized && job().open_sessions == 0;
  return is_only_caller && LogicalThread::watches_inputs && !may_share_memory();
}

void stop_watching_freed_send() {
  has_freed_send = false;
  auto& send = singleton<FreedSend>();
  send.buffers->abandoned();
  send.buffers = nullptr;
  send.request = nullptr;
}

}  // namespace

void watch_freed_send(Request& request) {
  auto* buffers = static_cast<PendingOperation*>(request.watcher.get());
  const bool is_on_comm = request.owner() != nullptr && request.owner()->kind() == Kind::kComm;
  if (buffers == nullptr || !is_on_comm || !buffers->is_send_of_previous_call()) return;
  if (!can_learn_only_by_own_calls() || LogicalThread::has_outside_input) return;
  singleton<FreedSend>() = {buffers, Ref(request), LogicalThread::root().known()};
  request.watcher = nullptr;
  has_freed_send = true;
}

void drop_freed_send_after_input() {
  if (has_outside_input_since(singleton<FreedSend>().clock, LogicalThread::root().known())) stop_watching_freed_send();
}

void check_freed_send() {
  if (ActiveCall::current->is_interrupting()) return;
  drop_freed_send_after_input();
  if (!has_freed_send) return;
  singleton<FreedSend>().buffers->verify_without_completion();
  stop_watching_freed_send();
}

}  // namespace strictmpi::checks
