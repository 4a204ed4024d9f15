#include "runtime/progress/engine.h"

#include <sched.h>
#include <unistd.h>

#include "runtime/base/own_threads.h"
#include "runtime/base/processor.h"
#include "runtime/base/system_calls.h"
#include "runtime/base/thread_sanitizer.h"
#include "runtime/clocks/logical_thread.h"
#include "runtime/config/timeouts.h"
#include "runtime/objects/observer.h"
#include "runtime/progress/dispatch.h"

namespace strictmpi {
namespace {

// Where ranks share a core, each yield lets all the others have a turn, which costs less than being woken does.
constexpr int kYieldsBeforeSleep = 16;
// After this many wake-ups of the service thread in a row with nothing to send, peers wake it only occasionally, and
// before they sleep.
constexpr int kMostIdleWakeUps = 8;
// Bounds one round, so that a busy sender cannot keep a call from returning.
constexpr int kPacketsPerRound = 256;

// A wait can last long while unrelated packets keep arriving, so it is also reported after this many busy rounds.
constexpr std::uint64_t kBusyRoundsPerNote = 1024;

ListLinks<Wait>& links_of(Wait& wait) {
  return wait.links;
}

}  // namespace

Engine::Engine(std::unique_ptr<Transport> transport, Peer self, int ranks_per_core, Callbacks callbacks)
    : transport_(std::move(transport)),
      callbacks_(callbacks),
      outbox_(*transport_, self),
      receipts_(transport_->expected_receipts()),
      ranks_per_core_(ranks_per_core),
      received_(self.job) {}

Engine::~Engine() = default;

Engine::WaitScope::WaitScope(Engine& engine, Wait& wait) : engine_(engine), wait_(wait) {
  engine_.waits_.push_back(wait, links_of);
  ++engine_.waits_begun_;
  if (engine_.waiting_threads_++ == 0) engine_.transport_->set_polling(true);
}

Engine::WaitScope::~WaitScope() {
  engine_.waits_.erase(wait_, links_of);
  if (--engine_.waiting_threads_ > 0) return;
  engine_.transport_->set_polling(false);
  if (engine_.outbox_.empty()) return;
  // A peer that has just made room in its inbox saw this thread polling, and so relies on it to send the backlog.
  std::atomic_thread_fence(std::memory_order_seq_cst);
  engine_.outbox_.flush();
}

std::vector<const Wait*> Engine::waits() const {
  std::vector<const Wait*> waits;
  for (const Wait* wait = waits_.front(); wait != nullptr; wait = wait->links.next) waits.push_back(wait);
  return waits;
}

bool Engine::take_receipts() {
  if (!receipts_.has_any_arrived()) return false;
  callbacks_.take_receipts();
  ++changes_;
  wake_waiters();
  return true;
}

[[gnu::noinline]] STRICTMPI_HOT bool Engine::exchange_packets(const Task* goal) {
  const bool had_receipts = take_receipts();
  int received = 0;
  for (; received < kPacketsPerRound && (goal == nullptr || !goal->is_complete()); ++received) {
    const Bytes packet = transport_->peek();
    if (packet.empty()) break;
    dispatch(Packet(packet));
    ++received_[Packet(packet).sender()];
    transport_->consume();
  }
  if (received > 0) {
    callbacks_.after_receiving();
    // Whoever acts on a packet may rely on the receipts that were given before it.
    take_receipts();
  }
  const bool has_sent = !outbox_.empty() && outbox_.flush();
  if (received == 0 && !has_sent) return had_receipts;
  ++changes_;
  wake_waiters();
  return true;
}

[[gnu::noinline]] bool Engine::progress(const Task* goal) {
  const bool has_happened = exchange_packets(goal) || !resumable_.empty();
  while (!resumable_.empty()) {
    const Ref<Task> request = std::move(resumable_.front());
    resumable_.pop_front();
    request->resume();
  }
  return has_happened;
}

void Engine::receive_until(absl::FunctionRef<bool()> is_done) {
  while (!is_done()) {
    if (!exchange_packets(nullptr)) sched_yield();
  }
}

void Engine::resume_later(Task& request) {
  resumable_.emplace_back(request);
  wake_waiters();
}

bool Engine::poll_briefly(Transport::Doorbell since) {
  constexpr int kAttempts = 64;
  for (int attempt = 0; attempt < kAttempts; ++attempt) {
    if (transport_->has_activity(since)) return true;
    relax_processor();
  }
  return false;
}

bool Engine::spin(Transport::Doorbell since, Clock::duration duration) {
  // Most waits are over in the time that it would take to give up the lock and get it back.
  if (!library_lock.is_wanted() && poll_briefly(since)) return true;
  const Unlocked unlocked;
  for (const Clock::time_point end = Clock::now() + duration; Clock::now() < end;) {
    if (poll_briefly(since)) return true;
  }
  return false;
}

bool Engine::spin_yielding(Transport::Doorbell since, Clock::duration duration, int most_yields) {
  const Clock::duration costly = std::max(timeout::kCostlyYield, timeout::kCostlyYieldPerRank * ranks_per_core_.load());
  const bool has_own_core = !shares_cores();
  const Unlocked unlocked;
  Clock::time_point now = Clock::now();
  for (const Clock::time_point end = now + duration; now < end && now >= yields_again_at_.load() && most_yields > 0;
       --most_yields) {
    if (transport_->has_activity(since)) return true;
    sched_yield();
    const Clock::time_point before = std::exchange(now, Clock::now());
    if (now - before >= timeout::kYieldToOtherRank && has_own_core)
      yields_again_at_ = now + timeout::kPauseToChangeCores;
    if (now - before >= costly) yields_again_at_ = now + timeout::kPauseInYielding;
  }
  return transport_->has_activity(since);
}

bool Engine::spin_before_sleep(const Wait& wait, Transport::Doorbell since) {
  if (!shares_cores()) return spin_yielding(since, timeout::kYielding);
  return waiting_threads_ == 1 && !wait.has_slept &&
         spin_yielding(since, timeout::kYieldingWhenOversubscribed, kYieldsBeforeSleep);
}

Clock::time_point Engine::note_long_wait(Wait& wait) {
  if (wait.since == Clock::time_point()) wait.since = Clock::now();
  const bool was_idle = std::exchange(wait.is_idle, true);
  const Clock::time_point next_note = observer().still_waiting(wait);
  wait.is_idle = was_idle;
  return next_note;
}

Clock::time_point Engine::do_idle_work(Clock::time_point now) {
  const bool is_due_for_all = now - last_wake_up_of_all_ >= timeout::kWakeUpInterval;
  if (is_due_for_all) last_wake_up_of_all_ = now;
  transport_->wake_slow_peers(is_due_for_all ? WakeUpScope::kAll : WakeUpScope::kResponsivePeers);
  return callbacks_.while_idle();
}

[[gnu::noinline]] void Engine::progress_or_idle(Wait& wait, Clock::time_point deadline) {
  const Transport::Doorbell since = transport_->doorbell();
  // Receipts often end a wait, and the packets behind them would then be queued for want of a receive. But a ready send
  // has to be taken at once.
  const bool may_leave_packets = !LogicalThread::times_postings;
  if ((may_leave_packets && take_receipts()) || progress(wait.goal)) {
    wait.has_slept = false;
    if (changes_ % kBusyRoundsPerNote != 0) return;
    callbacks_.while_idle();
    note_long_wait(wait);
    return;
  }

  ++idle_threads_;
  wait.is_idle = true;
  const bool should_yield = shares_cores() || transport_->is_polling_costly();
  const bool has_activity = should_yield ? spin_yielding(since, timeout::kSpin) : spin(since, timeout::kSpin);
  // Peers rely on a waiting thread to take a ready send at once. A thread that has given up its core may have missed
  // some, so it no longer stops at the packet that completes its goal.
  if (should_yield || !has_activity) wait.goal = nullptr;
  if (!has_activity) {
    const Clock::time_point next_idle_work = do_idle_work(Clock::now());
    if (!spin_before_sleep(wait, since)) {
      wait.has_slept = true;
      const bool awaits_peers = transport_->wake_slow_peers(WakeUpScope::kAll);
      const Clock::time_point wake_up = std::min({deadline, next_idle_work, note_long_wait(wait)});
      const Clock::duration remaining = std::max(wake_up - Clock::now(), Clock::duration::zero());
      const Clock::duration wake_up_interval =
          std::max(timeout::kWakeUpInterval, timeout::kCostlyYieldPerRank * ranks_per_core_.load());
      const Unlocked unlocked;
      transport_->sleep(since, std::min(remaining, awaits_peers ? wake_up_interval : timeout::kLongestSleep));
    }
  }
  wait.is_idle = false;
  --idle_threads_;
}

[[gnu::noinline]] void Engine::note_unfinished_poll(absl::FunctionRef<bool()> is_done,
                                                    absl::FunctionRef<Alternatives()> edges) {
  const Clock::time_point now = Clock::now();
  const bool is_wake_up_due = now - last_polled_wake_up_ >= timeout::kSpin;
  if (is_wake_up_due) {
    last_polled_wake_up_ = now;
    do_idle_work(now);
  }
  if (is_wake_up_due || reports_every_poll) observer().poll_failed({is_done, edges}, now);
  if (is_wake_up_due || ranks_per_core_ > 1 || transport_->is_polling_costly()) {
    const Unlocked unlocked;
    sched_yield();
  }
}

void Engine::serve() {
  service_thread_id_ = kernel_thread_id();
  Lock::is_rare_user = true;
  const thread_sanitizer::IgnoringAccesses ignoring;
  int idle_wake_ups = 0;
  while (true) {
    transport_->await_wake_up();
    const LibraryScope scope;
    if (!is_serving_) return;
    try {
      const std::uint32_t sent = outbox_.packets_to_all();
      // More packets may be waiting, but the program's threads get their turn at the lock first.
      if (exchange_packets(nullptr) && !transport_->peek().empty()) transport_->wake_service_thread();
      idle_wake_ups = outbox_.packets_to_all() == sent ? std::min(idle_wake_ups + 1, kMostIdleWakeUps) : 0;
      transport_->set_answering(idle_wake_ups < kMostIdleWakeUps);
      observer().service_thread_woken();
    } catch (const std::bad_alloc&) {
      // The packet stays in the inbox. The program's next call runs out of memory in the same way, and can report that.
    }
  }
}

void Engine::start_service_thread() {
  if (std::exchange(is_serving_, true)) return;
  const StartingOwnThreads own_threads;
  service_thread_ = std::thread([this] { serve(); });
}

void Engine::stop_service_thread() {
  if (this_thread_id() == service_thread_id_ || !std::exchange(is_serving_, false)) return;
  transport_->wake_service_thread();
  const Unlocked unlocked;
  service_thread_.join();
}

}  // namespace strictmpi
