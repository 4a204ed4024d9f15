#include "runtime/network/completion_watcher.h"

#include <sys/epoll.h>
#include <sys/timerfd.h>

#include <thread>

#include "runtime/base/own_threads.h"
#include "runtime/config/timeouts.h"

namespace strictmpi {
namespace {

constexpr const char* kWatching = "cannot watch the network";

}  // namespace

CompletionWatcher::CompletionWatcher(int descriptor, std::function<void()> wake)
    : descriptor_(descriptor),
      wake_(std::move(wake)),
      events_(or_throw(epoll_create1(EPOLL_CLOEXEC), kWatching)),
      timer_(or_throw(timerfd_create(CLOCK_MONOTONIC, TFD_CLOEXEC), kWatching)) {
  epoll_event each_tick{.events = EPOLLIN | EPOLLET, .data = {}};
  or_throw(epoll_ctl(events_.get(), EPOLL_CTL_ADD, timer_.get(), &each_tick), kWatching);
  epoll_event nothing{};
  if (descriptor_ >= 0) or_throw(epoll_ctl(events_.get(), EPOLL_CTL_ADD, descriptor_, &nothing), kWatching);
  const StartingOwnThreads own_threads;
  std::thread([this] { watch(); }).detach();
}

void CompletionWatcher::request(bool when_readable, bool at_tick) {
  set_tick(at_tick);
  epoll_event interest{.events = when_readable ? EPOLLIN | EPOLLONESHOT : 0U, .data = {}};
  if (descriptor_ >= 0) epoll_ctl(events_.get(), EPOLL_CTL_MOD, descriptor_, &interest);
}

void CompletionWatcher::add_tick() {
  set_tick(true);
}

void CompletionWatcher::set_tick(bool is_wanted) {
  const itimerspec time{{}, {0, is_wanted ? Clock::in_real_time(timeout::kNetworkTick).count() : 0}};
  timerfd_settime(timer_.get(), 0, &time, nullptr);
}

void CompletionWatcher::watch() {
  for (epoll_event event{};;) {
    if (epoll_wait(events_.get(), &event, 1, -1) > 0) wake_();
  }
}

}  // namespace strictmpi
