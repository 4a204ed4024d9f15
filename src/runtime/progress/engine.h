// The progress engine, which dispatches arriving packets, flushes the outbox and resumes requests. A thread that waits
// makes progress itself; with nothing to do it spins, then yields, then sleeps. While the program computes, a service
// thread handles packets when a peer wakes it, but never resumes a request or runs the program's code.
//
// The caller holds the library's lock. Waits and polls may release the lock, so other threads can run meanwhile.
#pragma once

#include <climits>
#include <deque>
#include <memory>
#include <thread>

#include "runtime/base/ref.h"
#include "runtime/progress/outbox.h"
#include "runtime/progress/task.h"
#include "runtime/progress/wait.h"

namespace strictmpi {

// The one engine is created by MPI_Init or the first session, and is never destroyed.
class Engine {
 public:
  // Work of the layers above that is done in batches.
  struct Callbacks {
    // Called after each round of progress in which packets have arrived.
    void (*after_receiving)();
    // Called when receipts have arrived. It has to take them, and to count each with count_receipt().
    void (*take_receipts)();
    // Called periodically while a thread waits or polls without result. Returns the time at which the next call is due.
    Clock::time_point (*while_idle)();
  };

  // With more than one rank for each core, spinning would keep others from running.
  Engine(std::unique_ptr<Transport> transport, Peer self, int ranks_per_core, Callbacks callbacks);
  ~Engine();

  Transport& transport() { return *transport_; }
  Outbox& outbox() { return outbox_; }
  ExpectedReceipts& receipts() { return receipts_; }

  // Makes progress, sleeping when there is none to make, until `is_done()`. Returns false if `deadline` came first.
  // `edges()` returns the wait's edges in the wait-for graph, as Alternatives.
  bool wait_until(auto is_done, auto edges, Clock::time_point deadline = kNever) {
    if (is_done()) return true;
    Wait wait{is_done, edges};
    return run_wait(wait, is_done, deadline);
  }

  // Like wait_until(), but stops at the packet that completes the request, since looking for another costs a cache
  // miss.
  void wait_for(const auto& request, auto edges) {
    auto is_done = [&] { return request.is_complete(); };
    if (is_done()) return;
    Wait wait{is_done, edges, &request};
    run_wait(wait, is_done, kNever);
  }

  void wait_until(auto is_done) { wait_until(is_done, no_edges); }

  // Makes progress for a call that must not wait, and returns `is_done()`.
  bool poll(auto is_done, auto edges) {
    if (is_done()) return true;
    progress();
    if (!is_done()) note_unfinished_poll(is_done, edges);
    return is_done();
  }

  // Says that a test or probe has had an effect on the program.
  void note_successful_poll() { ++successful_polls_; }
  std::uint64_t successful_polls() const { return successful_polls_; }
  // While this is set, the observer is told of every poll that fails.
  bool reports_every_poll = false;

  // Makes one round of progress, which ends early if `goal` completes. Returns whether anything happened.
  bool progress(const Task* goal = nullptr);

  // Like progress(), but only dispatches arrived packets and flushes the outbox.
  bool exchange_packets(const Task* goal);
  // Whether spinning would keep others from running.
  bool shares_cores() const { return ranks_per_core_ > 1 || waiting_threads_ > 1; }

  // Does what the service thread does until `is_done()`, which has to depend only on packets that are being written.
  void receive_until(absl::FunctionRef<bool()> is_done);

  // Has request.resume() called on one of the program's threads, since it may run the program's code.
  void resume_later(Task& request);
  // Wakes the waiting threads, so that they test their conditions again.
  void wake_waiters() {
    if (unlikely(idle_threads_ > 0)) transport_->ring();
  }

  std::vector<const Wait*> waits() const;
  bool has_waits() const { return !waits_.empty(); }
  // Returns whether nothing is left to do until a packet arrives.
  bool is_quiet() const { return outbox_.empty() && resumable_.empty(); }
  // Counts the rounds in which something happened.
  std::uint64_t changes() const { return changes_; }
  std::uint64_t waits_begun() const { return waits_begun_; }
  std::uint32_t packets_from(Peer peer) { return received_[peer]; }
  void count_receipt(Peer receiver) { ++received_[receiver]; }

  // Assumes from here on that the cores are oversubscribed, because processes have been spawned or connected.
  void note_oversubscription() { ranks_per_core_ = std::max(ranks_per_core_.load(), 2); }

  void start_service_thread();
  void stop_service_thread();

  static inline Engine* instance = nullptr;

 private:
  // Lists a wait in waits() for a scope, and lets peers know that a thread is polling for packets.
  class WaitScope {
   public:
    WaitScope(Engine& engine, Wait& wait);
    WaitScope(const WaitScope&) = delete;
    ~WaitScope();

   private:
    Engine& engine_;
    Wait& wait_;
  };

  bool run_wait(Wait& wait, auto& is_done, Clock::time_point deadline) {
    const WaitScope scope(*this, wait);
    while (!is_done()) {
      if (deadline != kNever && Clock::now() >= deadline) return false;
      progress_or_idle(wait, deadline);
    }
    return true;
  }

  // Returns whether there were any.
  bool take_receipts();
  void progress_or_idle(Wait& wait, Clock::time_point deadline);
  // Reports the wait to the observer, and returns the latest time for the next report.
  Clock::time_point note_long_wait(Wait& wait);
  // Wakes the peers that have not taken this rank's packets, and returns the result of Callbacks::while_idle.
  Clock::time_point do_idle_work(Clock::time_point now);
  // The next four functions return whether there may be new work.
  bool poll_briefly(Transport::Doorbell since);
  bool spin(Transport::Doorbell since, Clock::duration duration);
  bool spin_yielding(Transport::Doorbell since, Clock::duration duration, int most_yields = INT_MAX);
  bool spin_before_sleep(const Wait& wait, Transport::Doorbell since);

  void note_unfinished_poll(absl::FunctionRef<bool()> is_done, absl::FunctionRef<Alternatives()> edges);
  // The body of the service thread.
  void serve();

  std::unique_ptr<Transport> transport_;
  const Callbacks callbacks_;
  Outbox outbox_;
  ExpectedReceipts& receipts_;
  std::atomic<int> ranks_per_core_;
  std::deque<Ref<Task>> resumable_;
  PerPeer<std::uint32_t> received_;
  std::uint64_t changes_ = 0;
  IntrusiveList<Wait> waits_;
  std::uint64_t waits_begun_ = 0;
  std::uint64_t successful_polls_ = 0;
  int waiting_threads_ = 0;
  int idle_threads_ = 0;
  Clock::time_point last_polled_wake_up_;
  Clock::time_point last_wake_up_of_all_;
  std::atomic<Clock::time_point> yields_again_at_;
  std::thread service_thread_;
  std::atomic<pid_t> service_thread_id_ = 0;
  bool is_serving_ = false;
};

inline Engine& engine() {
  return *Engine::instance;
}

}  // namespace strictmpi
