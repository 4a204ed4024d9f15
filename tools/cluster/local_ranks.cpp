#include "cluster/local_ranks.h"

#include <poll.h>
#include <sys/epoll.h>
#include <sys/syscall.h>

#include "monitor/monitor.h"
#include "mpiexec/other_mpis.h"
#include "runtime/launchers/door.h"
#include "runtime/transport/shared_memory.h"

namespace strictmpi::cluster {
namespace {

constexpr int kNoRank = -1;
constexpr std::chrono::seconds kTimeToLeave{1};

struct Source {
  int descriptor;
  int rank;
};

bool becomes_readable(int descriptor, Clock::time_point deadline) {
  pollfd readable{descriptor, POLLIN, 0};
  return poll(&readable, 1, monitor::milliseconds_until(deadline)) > 0;
}

}  // namespace

LocalRanks::LocalRanks(const JobMemory& memory, RankSet ranks, Descriptor door)
    : Roster(memory),
      ranks_(std::move(ranks)),
      events_(or_throw(epoll_create1(EPOLL_CLOEXEC), "cannot watch the ranks")),
      door_(std::move(door)) {
  watch(door_.get(), kNoRank);
}

void LocalRanks::watch(int descriptor, int rank) {
  epoll_event interest{.events = EPOLLIN, .data = {.u64 = std::bit_cast<std::uint64_t>(Source{descriptor, rank})}};
  epoll_ctl(events_.get(), EPOLL_CTL_DEL, descriptor, nullptr);
  epoll_ctl(events_.get(), EPOLL_CTL_ADD, descriptor, &interest);
}

void LocalRanks::admit(int socket) {
  Descriptor connection = std::move(strangers_.extract(socket).mapped());
  const std::optional<Caller> caller = identify_caller(socket, memory().secret());
  if (!caller || !ranks_.contains(caller->rank) || connections_.contains(caller->rank)) return;
  // A child that the rank has forked keeps the socket open.
  Descriptor process(static_cast<int>(syscall(SYS_pidfd_open, caller->process, 0)));
  watch(socket, caller->rank);
  watch(process.get(), caller->rank);
  hand_over_memory(socket, memory().descriptor());
  connections_[caller->rank] = {std::move(connection), std::move(process)};
  if (std::ssize(connections_) < ranks_.size()) return;
  epoll_ctl(events_.get(), EPOLL_CTL_DEL, door_.get(), nullptr);
  door_ = {};
  strangers_.clear();
}

LocalRanks::Event LocalRanks::listen_to(int rank) {
  Connection& connection = connections_.at(rank);
  const int socket = connection.socket.get();
  if (becomes_readable(socket, Clock::now())) {
    if (mpiexec::is_greeted_by_pmi(socket)) {
      receive_notice(socket);
      return Event{rank, Event::Kind::kOtherMpi};
    }
    if (std::optional<Notice> notice = receive_notice(socket))
      return Event{rank, Event::Kind::kNotice, std::move(*notice)};
  }
  // The socket stays open, since a rank that has crashed waits on it.
  for (const int descriptor : {socket, connection.process.get()})
    epoll_ctl(events_.get(), EPOLL_CTL_DEL, descriptor, nullptr);
  return Event{rank, Event::Kind::kSilence};
}

std::optional<LocalRanks::Event> LocalRanks::next_event() {
  for (epoll_event ready{}; epoll_wait(events_.get(), &ready, 1, 0) > 0;) {
    const auto [descriptor, rank] = std::bit_cast<Source>(std::uint64_t{ready.data.u64});
    if (rank != kNoRank) return listen_to(rank);
    if (descriptor != door_.get()) {
      admit(descriptor);
    } else if (Descriptor stranger = accept_at_door(descriptor)) {
      const int socket = stranger.get();
      watch(socket, kNoRank);
      strangers_[socket] = std::move(stranger);
    }
  }
  return std::nullopt;
}

void LocalRanks::answer(int rank, const Notice& notice) {
  if (connections_.contains(rank)) send_notice(connections_.at(rank).socket.get(), notice);
}

std::uint64_t LocalRanks::progress() {
  std::uint64_t sum = 0;
  for (const auto& [rank, connection] : connections_) sum += progress_of(rank);
  return sum;
}

void LocalRanks::wake_all() const {
  for (const auto& [rank, connection] : connections_) ring_bell(slot(rank));
}

void LocalRanks::dismiss(int status) {
  std::set<int> awaited;
  for (const int rank : ranks_.list()) {
    if (slot(rank).has_exited) {
      answer(rank, notice::Exit{status});
    } else {
      awaited.insert(rank);
      slot(rank).orders.must_end = true;
      deliver_orders(rank);
    }
  }
  for (const Clock::time_point deadline = Clock::now() + kTimeToLeave; !awaited.empty();) {
    if (Clock::now() >= deadline || !becomes_readable(descriptor(), deadline)) break;
    const std::optional<Event> event = next_event();
    if (!event || !(event->kind == Event::Kind::kSilence || std::holds_alternative<notice::Exit>(event->notice)))
      continue;
    if (awaited.erase(event->rank) > 0) answer(event->rank, notice::Exit{status});
  }
  // `strictmpi run` finds the answer once its child has been killed.
  for (const int rank : awaited) {
    answer(rank, notice::Exit{status});
    kill(rank);
  }
}

}  // namespace strictmpi::cluster
