#include "monitor/background_symbolizer.h"

#include <sys/eventfd.h>

#include "runtime/base/own_threads.h"

namespace strictmpi::monitor {

BackgroundSymbolizer::BackgroundSymbolizer()
    : results_ready_(or_throw(eventfd(0, EFD_CLOEXEC | EFD_NONBLOCK), "cannot prepare to read debug information")) {}

BackgroundSymbolizer::~BackgroundSymbolizer() = default;

void BackgroundSymbolizer::enqueue(std::function<void(Symbolizer&)> work, std::function<void()> then) {
  if (!worker_.joinable()) {
    const StartingOwnThreads with_signals_blocked;
    worker_ = std::jthread([this](const std::stop_token& stop) { run_worker(stop); });
  }
  const auto failure = std::make_shared<std::exception_ptr>();
  continuations_.emplace_back(
      [failure, then = std::move(then)] { *failure ? std::rethrow_exception(*failure) : then(); });
  const std::lock_guard lock(mutex_);
  queue_.emplace_back([failure, work = std::move(work)](Symbolizer& symbolizer) {
    try {
      work(symbolizer);
    } catch (const std::exception&) {
      *failure = std::current_exception();
    }
  });
  has_work_.notify_one();
}

void BackgroundSymbolizer::run_worker(const std::stop_token& stop) {
  std::unique_lock lock(mutex_);
  while (has_work_.wait(lock, stop, [this] { return !queue_.empty(); }) && !stop.stop_requested()) {
    const std::function<void(Symbolizer&)> work = std::move(queue_.front());
    queue_.pop_front();
    lock.unlock();
    work(symbolizer_);
    eventfd_write(results_ready_.get(), 1);
    lock.lock();
  }
}

void BackgroundSymbolizer::after_pending_work(std::function<void()> then) {
  if (continuations_.empty()) return then();
  enqueue([](Symbolizer& /*unused*/) {}, std::move(then));
}

void BackgroundSymbolizer::deliver_results() {
  if (eventfd_t finished = 0; eventfd_read(results_ready_.get(), &finished) == 0) finished_undelivered_ += finished;
  while (finished_undelivered_ > 0) {
    --finished_undelivered_;
    const std::function<void()> then = std::move(continuations_.front());
    continuations_.pop_front();
    then();
  }
}

void BackgroundSymbolizer::finish_pending_work() {
  for (deliver_results(); !continuations_.empty(); deliver_results()) {
    pollfd readable = interest();
    poll(&readable, 1, -1);
  }
}

void BackgroundSymbolizer::drop_pending_results() {
  for (std::function<void()>& then : continuations_) then = [] {};
}

BackgroundSymbolizer& background_symbolizer() {
  static BackgroundSymbolizer instance;
  return instance;
}

}  // namespace strictmpi::monitor
