#include "mpiexec/switchboard.h"

#include <sys/epoll.h>
#include <sys/resource.h>

#include <algorithm>
#include <array>
#include <climits>

namespace strictmpi::mpiexec {
namespace {

constexpr const char* kWatching = "cannot watch the ranks";

// The other half is left for modules, reports and whatever we have inherited.
int half_of_file_limit() {
  rlimit limit{};
  getrlimit(RLIMIT_NOFILE, &limit);
  return static_cast<int>(std::min<rlim_t>(limit.rlim_cur / 2, INT_MAX));
}

}  // namespace

Switchboard::Line& Switchboard::Line::operator=(Line&& other) noexcept {
  close();
  board_ = std::exchange(other.board_, nullptr);
  own_ = std::move(other.own_);
  keeper_ = std::exchange(other.keeper_, nullptr);
  ticket_ = other.ticket_;
  return *this;
}

int Switchboard::Line::descriptor() const {
  if (keeper_ == nullptr) return own_.get();
  if (const std::pair<const Keeper*, int> place(keeper_, ticket_); board_->borrowed_from_ != place) {
    board_->borrowed_ = keeper_->borrow(ticket_);
    board_->borrowed_from_ = place;
  }
  return board_->borrowed_.get();
}

void Switchboard::Line::close() {
  if (own_) --board_->own_lines_;
  if (keeper_ != nullptr) {
    board_->borrowed_ = {};
    board_->borrowed_from_ = {};
    std::exchange(keeper_, nullptr)->discard(ticket_);
  }
  own_ = {};
  board_ = nullptr;
}

Switchboard::Switchboard()
    : events_(or_throw(epoll_create1(EPOLL_CLOEXEC), kWatching)), capacity_(half_of_file_limit()) {}

Keeper& Switchboard::keeper_with_room() {
  const auto found = std::ranges::find_if(keepers_, [this](const Keeper& keeper) { return keeper.size() < capacity_; });
  return found != keepers_.end() ? *found : keepers_.emplace_back();
}

Switchboard::Line Switchboard::add(Descriptor descriptor, int label) {
  epoll_event event{.events = EPOLLIN, .data = {.u32 = static_cast<std::uint32_t>(label)}};
  or_throw(epoll_ctl(events_.get(), EPOLL_CTL_ADD, descriptor.get(), &event), kWatching);
  Line line;
  line.board_ = this;
  if (own_lines_ < capacity_) {
    ++own_lines_;
    line.own_ = std::move(descriptor);
    return line;
  }
  Keeper& keeper = keeper_with_room();
  line.ticket_ = keeper.deposit(descriptor);
  line.keeper_ = &keeper;
  return line;
}

std::vector<int> Switchboard::ready_labels() const {
  std::array<epoll_event, 256> events;
  const int count = epoll_wait(events_.get(), events.data(), events.size(), 0);
  std::vector<int> labels(std::max(count, 0));
  for (int index = 0; index < count; ++index) labels[index] = static_cast<int>(events[index].data.u32);
  return labels;
}

}  // namespace strictmpi::mpiexec
