#pragma once

#include <climits>
#include <deque>
#include <memory>
#include <thread>

#include "runtime/base/ref.h"
#include "runtime/progress/outbox.h"
#include "runtime/progress/wait.h"

namespace strictmpi {

// Moves packets and runs what they enable. It exists from MPI_Init or the first session on.
class Engine {
 public:
  static constexpr Clock::time_point kNever = Clock::time_point::max();

  // With more than one rank for each core, spinning would keep others from running.
  Engine(std::unique_ptr<Transport> transport, Peer self, int ranks_per_core);
  ~Engine();

  Transport& transport() { return *transport_; }
  Outbox& outbox() { return outbox_; }

  // Makes progress, sleeping when there is none to make, until `is_done()`. Returns false if `deadline` came first.
  // `needs()` gives the Alternatives that would end the wait.
  bool wait_until(auto is_done, auto needs, Clock::time_point deadline = kNever) {
    if (is_done()) return true;
    Wait wait{is_done, needs};
    return attend(wait, is_done, deadline);
  }

  // The same, but it stops at the packet that completes the request. To look for another is a miss in the cache.
  void wait_for(const auto& request, auto needs) {
    auto is_done = [&] { return request.is_complete(); };
    if (is_done()) return;
    Wait wait{is_done, needs, &request};
    attend(wait, is_done, kNever);
  }

  void wait_until(auto is_done) { wait_until(is_done, needs_nothing); }

  // Makes progress for a call that must not wait, and returns `is_done()`.
  bool poll(auto is_done, auto needs) {
    if (is_done()) return true;
    progress();
    if (!is_done()) note_unfinished_poll(is_done, needs);
    return is_done();
  }

  // One round of progress, which ends early if `goal` completes. Returns whether anything happened.
  bool progress(const Request* goal = nullptr);

  // Has request.resume() called on one of the program's threads, since it may run the program's code.
  void resume_later(Request& request);
  // Makes threads that are waiting look again.
  void announce_change() {
    if (idle_threads_ > 0) transport_->ring();
  }

  std::vector<const Wait*> waits() const;
  // Nothing is left to do until a packet comes.
  bool is_quiet() const { return outbox_.empty() && resumable_.empty(); }
  // Counts the rounds in which something happened.
  std::uint64_t changes() const { return changes_; }
  std::uint64_t waits_begun() const { return waits_begun_; }
  std::uint32_t packets_from(Peer peer) { return received_[peer]; }

  // Further processes have joined in.
  void note_crowding() { ranks_per_core_ = std::max(ranks_per_core_.load(), 2); }

  void start_service_thread();
  void stop_service_thread();

  static inline Engine* instance = nullptr;

 private:
  class Attendance {
   public:
    Attendance(Engine& engine, Wait& wait);
    Attendance(const Attendance&) = delete;
    ~Attendance();

   private:
    Engine& engine_;
    Wait& wait_;
  };

  bool attend(Wait& wait, auto& is_done, Clock::time_point deadline) {
    const Attendance attendance(*this, wait);
    while (!is_done()) {
      if (deadline != kNever && Clock::now() >= deadline) return false;
      progress_or_idle(wait, deadline);
    }
    return true;
  }

  bool exchange_packets(const Request* goal);
  void progress_or_idle(Wait& wait, Clock::time_point deadline);
  Clock::time_point note_long_wait(Wait& wait);
  void hurry_up(Clock::time_point now);
  bool look_for_a_moment(Transport::Bell since);
  bool spin(Transport::Bell since, Clock::duration duration);
  bool spin_politely(Transport::Bell since, Clock::duration duration, int most_yields = INT_MAX);
  bool spin_before_sleep(const Wait& wait, Transport::Bell since);
  bool shares_cores() const { return ranks_per_core_ > 1 || waiting_threads_ > 1; }
  void note_unfinished_poll(absl::FunctionRef<bool()> is_done, absl::FunctionRef<Alternatives()> needs);
  void serve();

  std::unique_ptr<Transport> transport_;
  Outbox outbox_;
  std::atomic<int> ranks_per_core_;
  std::deque<Ref<Request>> resumable_;
  PerPeer<std::uint32_t> received_;
  std::uint64_t changes_ = 0;
  IntrusiveList<Wait> waits_;
  std::uint64_t waits_begun_ = 0;
  int waiting_threads_ = 0;
  int idle_threads_ = 0;
  Clock::time_point last_polled_nudge_;
  Clock::time_point last_nudge_of_all_;
  std::atomic<Clock::time_point> yields_again_at_;
  std::thread service_thread_;
  std::atomic<pid_t> service_thread_id_ = 0;
  bool is_serving_ = false;
};

inline Engine& engine() {
  return *Engine::instance;
}

}  // namespace strictmpi
