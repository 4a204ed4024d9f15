#include "runtime/progress/engine.h"

#include <sched.h>
#include <unistd.h>

#include "runtime/base/own_threads.h"
#include "runtime/objects/observer.h"
#include "runtime/p2p/holding.h"
#include "runtime/p2p/protocol.h"
#include "runtime/requests/request.h"

namespace strictmpi {
namespace {

using namespace std::chrono_literals;

// A waiter spins, then nudges the peers that it may be waiting for and spins politely, then sleeps.
constexpr Clock::duration kEagerSpin = 40us;
constexpr Clock::duration kPoliteSpin = 500us;
// Where ranks share a core, each yield lets all the others have a turn, which costs less than being woken does.
constexpr int kTurnsBeforeSleep = 16;
constexpr Clock::duration kLongestTakingTurns = 15ms;
// A yield that takes this long has lost its core to a thread that computes. A sleeper would have been woken in time.
constexpr Clock::duration kCostlyYield = 1ms;
constexpr Clock::duration kCostlyTurn = 600us;
constexpr Clock::duration kPauseInYielding = 50ms;
// A peer that was attending when we looked may have left since, so the nudge is repeated. But not so often that
// ranks which share a core leave each other no time for anything else.
constexpr Clock::duration kNudgeInterval = 2ms;
// After so many in a row with nothing to answer, peers nudge only now and then, and before they sleep.
constexpr int kNudgesInVain = 8;
constexpr Clock::duration kLongestSleep = 100ms;
// Bounds one round, so that a busy sender cannot keep a call from returning.
constexpr int kPacketsPerRound = 256;

// A wait can last long while packets that do not end it keep coming.
constexpr std::uint64_t kBusyRoundsPerNote = 1024;

ListLinks<Wait>& links_of(Wait& wait) {
  return wait.links;
}

void relax_processor() {
#if defined(__x86_64__)
  __builtin_ia32_pause();
#elif defined(__aarch64__)
  asm volatile("yield");
#endif
}

}  // namespace

Engine::Engine(std::unique_ptr<Transport> transport, Peer self, int ranks_per_core)
    : transport_(std::move(transport)),
      outbox_(*transport_, self),
      ranks_per_core_(ranks_per_core),
      received_(self.job) {}

Engine::~Engine() = default;

Engine::Attendance::Attendance(Engine& engine, Wait& wait) : engine_(engine), wait_(wait) {
  engine_.waits_.push_back(wait, links_of);
  ++engine_.waits_begun_;
  if (engine_.waiting_threads_++ == 0) engine_.transport_->set_attending(true);
}

Engine::Attendance::~Attendance() {
  engine_.waits_.erase(wait_, links_of);
  if (--engine_.waiting_threads_ > 0) return;
  engine_.transport_->set_attending(false);
  if (engine_.outbox_.empty()) return;
  // A peer that made room just now counted on this thread to use it.
  std::atomic_thread_fence(std::memory_order_seq_cst);
  engine_.outbox_.flush();
}

std::vector<const Wait*> Engine::waits() const {
  std::vector<const Wait*> waits;
  for (const Wait* wait = waits_.front(); wait != nullptr; wait = wait->links.next) waits.push_back(wait);
  return waits;
}

[[gnu::noinline]] STRICTMPI_HOT bool Engine::exchange_packets(const Request* goal) {
  int received = 0;
  for (; received < kPacketsPerRound && (goal == nullptr || !goal->is_complete()); ++received) {
    const Bytes packet = transport_->peek();
    if (packet.empty()) break;
    dispatch(Packet(packet));
    ++received_[Packet(packet).sender()];
    transport_->consume();
  }
  if (received > 0) send_acknowledgements();
  const bool has_sent = !outbox_.empty() && outbox_.flush();
  if (received == 0 && !has_sent) return false;
  ++changes_;
  announce_change();
  return true;
}

[[gnu::noinline]] bool Engine::progress(const Request* goal) {
  const bool has_happened = exchange_packets(goal) || !resumable_.empty();
  while (!resumable_.empty()) {
    const Ref<Request> request = std::move(resumable_.front());
    resumable_.pop_front();
    request->resume();
  }
  return has_happened;
}

void Engine::resume_later(Request& request) {
  resumable_.emplace_back(request);
  announce_change();
}

bool Engine::look_for_a_moment(Transport::Bell since) {
  constexpr int kLooks = 64;
  for (int look = 0; look < kLooks; ++look) {
    if (transport_->has_news(since)) return true;
    relax_processor();
  }
  return false;
}

bool Engine::spin(Transport::Bell since, Clock::duration duration) {
  // Most waits are over in the time that it would take to give up the lock and get it back.
  if (!library_lock.is_wanted() && look_for_a_moment(since)) return true;
  const Unlocked unlocked;
  for (const Clock::time_point end = Clock::now() + duration; Clock::now() < end;) {
    if (look_for_a_moment(since)) return true;
  }
  return false;
}

bool Engine::spin_politely(Transport::Bell since, Clock::duration duration, int most_yields) {
  const Clock::duration costly = std::max(kCostlyYield, kCostlyTurn * ranks_per_core_.load());
  const Unlocked unlocked;
  Clock::time_point now = Clock::now();
  for (const Clock::time_point end = now + duration; now < end && now >= yields_again_at_.load() && most_yields > 0;
       --most_yields) {
    if (transport_->has_news(since)) return true;
    sched_yield();
    const Clock::time_point before = std::exchange(now, Clock::now());
    if (now - before >= costly) yields_again_at_ = now + kPauseInYielding;
  }
  return transport_->has_news(since);
}

bool Engine::spin_before_sleep(const Wait& wait, Transport::Bell since) {
  if (!shares_cores()) return spin_politely(since, kPoliteSpin);
  return waiting_threads_ == 1 && !wait.has_slept && spin_politely(since, kLongestTakingTurns, kTurnsBeforeSleep);
}

Clock::time_point Engine::note_long_wait(Wait& wait) {
  if (wait.since == Clock::time_point()) wait.since = Clock::now();
  const bool was_idle = std::exchange(wait.is_idle, true);
  const Clock::time_point next_note = observer().still_waiting(wait);
  wait.is_idle = was_idle;
  return next_note;
}

void Engine::hurry_up(Clock::time_point now) {
  const bool is_due_for_all = now - last_nudge_of_all_ >= kNudgeInterval;
  if (is_due_for_all) last_nudge_of_all_ = now;
  transport_->nudge_slow_peers(is_due_for_all ? Nudging::kAll : Nudging::kThoseThatAnswer);
  release_overdue_sends();
}

[[gnu::noinline]] void Engine::progress_or_idle(Wait& wait, Clock::time_point deadline) {
  const Transport::Bell since = transport_->bell();
  if (progress(wait.goal)) {
    wait.has_slept = false;
    if (changes_ % kBusyRoundsPerNote == 0) note_long_wait(wait);
    return;
  }

  ++idle_threads_;
  wait.is_idle = true;
  const bool is_polite = shares_cores() || transport_->is_looking_costly();
  const bool has_news = is_polite ? spin_politely(since, kEagerSpin) : spin(since, kEagerSpin);
  // Peers count on a waiter to take a ready send at once, and one that has left its core may have missed some.
  if (is_polite || !has_news) wait.goal = nullptr;
  if (!has_news) {
    hurry_up(Clock::now());
    if (!spin_before_sleep(wait, since)) {
      wait.has_slept = true;
      const bool awaits_peers = transport_->nudge_slow_peers(Nudging::kAll);
      const Clock::time_point wake_up = std::min(deadline, note_long_wait(wait));
      const Clock::duration remaining = std::max(wake_up - Clock::now(), Clock::duration::zero());
      const Clock::duration nudge_interval = std::max(kNudgeInterval, kCostlyTurn * ranks_per_core_.load());
      const Unlocked unlocked;
      transport_->sleep(since, std::min(remaining, awaits_peers ? nudge_interval : kLongestSleep));
    }
  }
  wait.is_idle = false;
  --idle_threads_;
}

[[gnu::noinline]] void Engine::note_unfinished_poll(absl::FunctionRef<bool()> is_done,
                                                    absl::FunctionRef<Alternatives()> needs) {
  const Clock::time_point now = Clock::now();
  const bool is_nudge_due = now - last_polled_nudge_ >= kEagerSpin;
  if (is_nudge_due) {
    last_polled_nudge_ = now;
    hurry_up(now);
    observer().polled_in_vain({is_done, needs}, now);
  }
  if (is_nudge_due || ranks_per_core_ > 1 || transport_->is_looking_costly()) {
    const Unlocked unlocked;
    sched_yield();
  }
}

void Engine::serve() {
  service_thread_id_ = gettid();
  Lock::is_rare_visitor = true;
  int unanswered_nudges = 0;
  while (true) {
    transport_->await_nudge();
    const Visit visit;
    if (!is_serving_) return;
    try {
      const std::uint32_t sent = outbox_.packets_to_all();
      // More may be waiting, but the program's threads get their turn at the lock first.
      if (exchange_packets(nullptr) && !transport_->peek().empty()) transport_->nudge_self();
      unanswered_nudges = outbox_.packets_to_all() == sent ? std::min(unanswered_nudges + 1, kNudgesInVain) : 0;
      transport_->set_answering(unanswered_nudges < kNudgesInVain);
      observer().nudged();
    } catch (const std::bad_alloc&) {
      // The packet stays, and the program's next call meets the same lack of memory, with a way to say so.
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
  transport_->nudge_self();
  const Unlocked unlocked;
  service_thread_.join();
}

}  // namespace strictmpi
