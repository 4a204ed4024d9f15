#include "mpiexec/multiplexer.h"

#include <sys/epoll.h>
#include <sys/resource.h>

#include <algorithm>
#include <array>
#include <climits>

namespace strictmpi::mpiexec {
namespace {

constexpr const char* kWatchFailure = "cannot watch the ranks";

// The other half is left for modules, reports and whatever we have inherited.
int half_of_file_limit() {
  rlimit limit{};
  getrlimit(RLIMIT_NOFILE, &limit);
  return static_cast<int>(std::min<rlim_t>(limit.rlim_cur / 2, INT_MAX));
}

}  // namespace

Multiplexer::Connection& Multiplexer::Connection::operator=(Connection&& other) noexcept {
  close();
  owner_ = std::exchange(other.owner_, nullptr);
  kind_ = other.kind_;
  own_ = std::move(other.own_);
  holder_ = std::exchange(other.holder_, nullptr);
  ticket_ = other.ticket_;
  return *this;
}

int Multiplexer::Connection::descriptor() const {
  if (holder_ == nullptr) return own_.get();
  if (const std::pair<const DescriptorHolder*, int> place(holder_, ticket_); owner_->fetched_from_ != place) {
    owner_->fetched_ = holder_->fetch(ticket_);
    owner_->fetched_from_ = place;
  }
  return owner_->fetched_.get();
}

void Multiplexer::Connection::close() {
  if (own_) {
    // A copy of the descriptor would keep it watched.
    epoll_ctl(owner_->events(kind_), EPOLL_CTL_DEL, own_.get(), nullptr);
    --owner_->own_connections_;
  }
  if (holder_ != nullptr) {
    owner_->fetched_ = {};
    owner_->fetched_from_ = {};
    std::exchange(holder_, nullptr)->discard(ticket_);
  }
  own_ = {};
  owner_ = nullptr;
}

Multiplexer::Multiplexer()
    : control_events_(or_throw(epoll_create1(EPOLL_CLOEXEC), kWatchFailure)),
      output_events_(or_throw(epoll_create1(EPOLL_CLOEXEC), kWatchFailure)),
      capacity_(half_of_file_limit()) {}

DescriptorHolder& Multiplexer::holder_with_room() {
  const auto found =
      std::ranges::find_if(holders_, [this](const DescriptorHolder& holder) { return holder.size() < capacity_; });
  return found != holders_.end() ? *found : holders_.emplace_back();
}

Multiplexer::Connection Multiplexer::add(Descriptor descriptor, Kind kind, int label) {
  epoll_event event{.events = EPOLLIN, .data = {.u32 = static_cast<std::uint32_t>(label)}};
  or_throw(epoll_ctl(events(kind), EPOLL_CTL_ADD, descriptor.get(), &event), kWatchFailure);
  Connection connection;
  connection.owner_ = this;
  connection.kind_ = kind;
  if (own_connections_ < capacity_) {
    ++own_connections_;
    connection.own_ = std::move(descriptor);
    return connection;
  }
  DescriptorHolder& holder = holder_with_room();
  connection.ticket_ = holder.deposit(descriptor);
  connection.holder_ = &holder;
  return connection;
}

std::vector<int> Multiplexer::ready_labels(Kind kind) const {
  std::array<epoll_event, 256> ready;
  const int count = epoll_wait(events(kind), ready.data(), ready.size(), 0);
  std::vector<int> labels(std::max(count, 0));
  for (int index = 0; index < count; ++index) labels[index] = static_cast<int>(ready[index].data.u32);
  return labels;
}

}  // namespace strictmpi::mpiexec
