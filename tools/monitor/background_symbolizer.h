// Runs all work that reads debug information on a thread of its own. Such work can take seconds for a large program,
// during which the monitor must still run its timers, find deadlocks and send heartbeats.
//
// Work is done in the order of submission, and its results are delivered in that order on the monitor's thread. Work
// may use only the symbolizer and its own copies of data.
#pragma once

#include <poll.h>

#include <condition_variable>
#include <deque>
#include <functional>
#include <memory>
#include <mutex>
#include <thread>

#include "monitor/symbolizer.h"
#include "runtime/base/descriptor.h"

namespace strictmpi::monitor {

class BackgroundSymbolizer {
 public:
  BackgroundSymbolizer();
  ~BackgroundSymbolizer();

  // Calls `work(symbolizer)` in the background, and later `then(result)` from deliver_results().
  template <class Work, class Then>
  void submit(Work work, Then then) {
    using Result = std::invoke_result_t<Work, Symbolizer&>;
    const auto result = std::make_shared<Result>();
    enqueue([result, work = std::move(work)](Symbolizer& symbolizer) { *result = work(symbolizer); },
            [result, then = std::move(then)] { then(std::move(*result)); });
  }

  // Calls `then` once all work submitted so far has been delivered, which may be at once.
  void after_pending_work(std::function<void()> then);

  // The event loop polls this descriptor, and calls deliver_results() when it is readable. An exception that the work
  // has thrown is rethrown from deliver_results().
  pollfd interest() const { return {results_ready_.get(), POLLIN, 0}; }
  void deliver_results();

  // Waits for all work and delivers it, with whatever the deliveries submit.
  void finish_pending_work();
  // Cancels the pending continuations, for when the objects that they use are being destroyed.
  void drop_pending_results();

 private:
  void enqueue(std::function<void(Symbolizer&)> work, std::function<void()> then);
  void run_worker(const std::stop_token& stop);

  // Only the monitor's thread uses the next two members. The continuations are in the order of submission.
  std::deque<std::function<void()>> continuations_;
  std::uint64_t finished_undelivered_ = 0;
  // An eventfd, which counts finished work.
  Descriptor results_ready_;

  std::mutex mutex_;
  std::condition_variable_any has_work_;
  std::deque<std::function<void(Symbolizer&)>> queue_;
  Symbolizer symbolizer_;
  // The worker is started on first use, so a job without findings forks its ranks from a single thread.
  std::jthread worker_;
};

// Returns the process's only instance.
BackgroundSymbolizer& background_symbolizer();

}  // namespace strictmpi::monitor
