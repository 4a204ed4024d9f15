#include "cluster/local_ranks.h"

#include <poll.h>
#include <sys/epoll.h>

#include "monitor/monitor.h"
#include "mpiexec/other_mpis.h"
#include "runtime/base/local_sockets.h"
#include "runtime/base/own_processes.h"
#include "runtime/config/timeouts.h"
#include "runtime/launchers/bootstrap_socket.h"
#include "runtime/transport/shared_memory.h"

namespace strictmpi::cluster {
namespace {

constexpr int kNoRank = -1;

struct Source {
  int descriptor;
  int rank;
};

bool becomes_readable(int descriptor, Clock::time_point deadline) {
  pollfd readable{descriptor, POLLIN, 0};
  return poll(&readable, 1, milliseconds_until(deadline)) > 0;
}

}  // namespace

LocalRanks::LocalRanks(const JobMemory& memory, RankSet ranks, Descriptor listener)
    : RankAccess(memory),
      ranks_(std::move(ranks)),
      events_(or_throw(epoll_create1(EPOLL_CLOEXEC), "cannot watch the ranks")),
      listener_(std::move(listener)) {
  watch(listener_.get(), kNoRank);
}

void LocalRanks::watch(int descriptor, int rank) {
  epoll_event interest{.events = EPOLLIN, .data = {.u64 = std::bit_cast<std::uint64_t>(Source{descriptor, rank})}};
  epoll_ctl(events_.get(), EPOLL_CTL_DEL, descriptor, nullptr);
  epoll_ctl(events_.get(), EPOLL_CTL_ADD, descriptor, &interest);
}

void LocalRanks::register_connection(int socket) {
  Descriptor connection = std::move(unidentified_.extract(socket).mapped());
  const std::optional<Caller> caller = authenticate_rank(socket, memory().secret());
  if (!caller || !ranks_.contains(caller->rank) || connections_.contains(caller->rank)) return;
  // The process is watched too, since a child that the rank has forked keeps the socket open.
  Descriptor process = open_process(caller->process);
  watch(socket, caller->rank);
  watch(process.get(), caller->rank);
  hand_over_memory(socket, memory().descriptor());
  connections_[caller->rank] = {std::move(connection), std::move(process)};
  if (std::ssize(connections_) < ranks_.size()) return;
  epoll_ctl(events_.get(), EPOLL_CTL_DEL, listener_.get(), nullptr);
  listener_ = {};
  unidentified_.clear();
}

LocalRanks::Event LocalRanks::read_event(int rank) {
  Connection& connection = connections_.at(rank);
  const int socket = connection.socket.get();
  if (becomes_readable(socket, Clock::now())) {
    if (mpiexec::has_pmi_greeting(socket)) {
      receive_monitor_message(socket);
      return Event{rank, Event::Kind::kOtherMpi};
    }
    if (std::optional<MonitorMessage> monitor_message = receive_monitor_message(socket))
      return Event{rank, Event::Kind::kMonitorMessage, std::move(*monitor_message)};
  }
  // The socket stays open, since a rank that has crashed waits on it.
  for (const int descriptor : {socket, connection.process.get()})
    epoll_ctl(events_.get(), EPOLL_CTL_DEL, descriptor, nullptr);
  return Event{rank, Event::Kind::kDisconnected};
}

std::optional<LocalRanks::Event> LocalRanks::next_event() {
  for (epoll_event ready{}; epoll_wait(events_.get(), &ready, 1, 0) > 0;) {
    const auto [descriptor, rank] = std::bit_cast<Source>(std::uint64_t{ready.data.u64});
    if (rank != kNoRank) return read_event(rank);
    if (descriptor != listener_.get()) {
      register_connection(descriptor);
    } else if (Descriptor accepted = accept_same_user(descriptor)) {
      const int socket = accepted.get();
      watch(socket, kNoRank);
      unidentified_[socket] = std::move(accepted);
    }
  }
  return std::nullopt;
}

void LocalRanks::answer(int rank, const MonitorMessage& monitor_message) {
  if (connections_.contains(rank)) send_monitor_message(connections_.at(rank).socket.get(), monitor_message);
}

std::uint64_t LocalRanks::progress() {
  std::uint64_t sum = 0;
  for (const auto& [rank, connection] : connections_) sum += progress_of(rank);
  return sum;
}

void LocalRanks::wake_all() const {
  for (const auto& [rank, connection] : connections_) ring_doorbell(slot(rank));
}

void LocalRanks::shut_down(int status) {
  std::set<int> awaited;
  for (const int rank : ranks_.list()) {
    if (slot(rank).has_exited) {
      answer(rank, protocol::Exit{status});
    } else {
      awaited.insert(rank);
      slot(rank).commands.must_end = true;
      deliver_commands(rank);
    }
  }
  for (const Clock::time_point deadline = Clock::now() + timeout::kRanksExiting; !awaited.empty();) {
    if (Clock::now() >= deadline || !becomes_readable(descriptor(), deadline)) break;
    const std::optional<Event> event = next_event();
    if (!event ||
        !(event->kind == Event::Kind::kDisconnected || std::holds_alternative<protocol::Exit>(event->monitor_message)))
      continue;
    if (awaited.erase(event->rank) > 0) answer(event->rank, protocol::Exit{status});
  }
  // `strictmpi run` finds the answer once its child has been killed.
  for (const int rank : awaited) {
    answer(rank, protocol::Exit{status});
    kill(rank);
  }
}

}  // namespace strictmpi::cluster
