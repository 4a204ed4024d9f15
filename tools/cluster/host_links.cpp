#include "cluster/host_links.h"

#include <poll.h>

#include "monitor/monitor.h"
#include "runtime/config/timeouts.h"

namespace strictmpi::cluster {
namespace {

using namespace std::chrono_literals;

constexpr std::size_t kFragmentBytes = 32 << 10;
constexpr char kLastFragment = '.';
constexpr char kEarlierFragment = '+';
constexpr int kLeastHeartbeats = 10;

}  // namespace

// The timeout is counted in our own heartbeats rather than in time, so that a job that has been suspended as a whole
// loses no host.
HostLinks::HostLinks(const Cluster& cluster, Clock::duration timeout)
    : own_host_(cluster.own_host),
      heartbeat_interval_(timeout == 0s
                              ? timeout::kLongestHeartbeat
                              : std::clamp<Clock::duration>(timeout / kLeastHeartbeats, timeout::kShortestHeartbeat,
                                                            timeout::kLongestHeartbeat)),
      most_missed_heartbeats_(
          timeout == 0s ? 0 : std::max(static_cast<int>(timeout / heartbeat_interval_), kLeastHeartbeats)),
      links_(cluster.hosts.size()) {
  if (links_.size() == 1) return;
  auto address_of_host = [&cluster](int host) { return std::string_view(cluster.hosts[host].address); };
  network_ = std::make_unique<Network>(cluster.secret, own_host_, address_of_host);
}

void HostLinks::send(int host, const Message& message) {
  if (host == own_host_) return inbox_.push_back({host, message});
  if (links_[host].is_given_up) return;
  const std::string bytes = encode_message(message);
  for (std::size_t start = 0; start < bytes.size(); start += kFragmentBytes) {
    const char mark = start + kFragmentBytes >= bytes.size() ? kLastFragment : kEarlierFragment;
    links_[host].unsent.push_back(mark + bytes.substr(start, kFragmentBytes));
  }
  backlogged_.insert(host);
}

void HostLinks::send_to_others(const Message& message) {
  for (int host = 0; host < std::ssize(links_); ++host) {
    if (host != own_host_) send(host, message);
  }
}

void HostLinks::exchange() {
  if (!network_) return;
  for (Bytes fragment = network_->peek(); !fragment.empty(); network_->consume(), fragment = network_->peek()) {
    Link& link = links_[network_->sender()];
    const std::string_view text(reinterpret_cast<const char*>(fragment.data()), fragment.size());
    link.missed_heartbeats = 0;
    link.partial += text.substr(1);
    if (text.front() != kLastFragment) continue;
    std::optional<Message> message = decode_message(std::exchange(link.partial, {}));
    if (message && !link.is_given_up) inbox_.push_back({network_->sender(), std::move(*message)});
  }
  network_->take_change();
  commit_backlog();
  network_->push();
}

void HostLinks::commit_backlog() {
  std::erase_if(backlogged_, [this](int host) {
    for (auto& unsent = links_[host].unsent; !unsent.empty(); unsent.pop_front()) {
      std::byte* room = network_->reserve(host, std::ssize(unsent.front()));
      if (room == nullptr) return false;
      std::memcpy(room, unsent.front().data(), unsent.front().size());
      network_->commit(host, std::ssize(unsent.front()));
    }
    return true;
  });
}

std::optional<HostLinks::Received> HostLinks::receive() {
  if (inbox_.empty()) exchange();
  if (inbox_.empty()) return std::nullopt;
  Received first = std::move(inbox_.front());
  inbox_.pop_front();
  return first;
}

std::pair<int, Clock::time_point> HostLinks::prepare_to_wait() {
  exchange();
  if (!network_) return {-1, kNever};
  if (network_->look()) return {-1, Clock::now()};
  const bool may_wait = network_->fabric().may_wait();
  const bool must_retry = !may_wait || network_->has_unsent();
  return {may_wait ? network_->fabric().descriptor() : -1,
          must_retry ? Clock::now() + timeout::kHostLinkRetry : next_heartbeat_};
}

void HostLinks::wait(Clock::time_point deadline) {
  pollfd readable{prepare_to_wait().first, POLLIN, 0};
  poll(&readable, 1, milliseconds_until(std::min(deadline, Clock::now() + timeout::kHostLinkRetry)));
}

std::optional<Message> HostLinks::await(const std::function<bool(const Message&)>& is_wanted,
                                        Clock::time_point deadline) {
  for (; Clock::now() < deadline; wait(deadline)) {
    const auto found = std::ranges::find_if(inbox_, is_wanted, &Received::message);
    if (found == inbox_.end()) continue;
    Message message = std::move(found->message);
    inbox_.erase(found);
    return message;
  }
  return std::nullopt;
}

void HostLinks::await_delivery(Clock::time_point deadline) {
  auto is_given_up = [this](int host) { return links_[host].is_given_up; };
  for (; network_ && Clock::now() < deadline; wait(deadline)) {
    // The request for a receipt travels with the last message, after which a host may be gone.
    commit_backlog();
    if (backlogged_.empty() && network_->has_delivered(is_given_up)) return;
  }
}

bool HostLinks::advance_heartbeat() {
  if (!network_ || Clock::now() < next_heartbeat_) return false;
  next_heartbeat_ = Clock::now() + heartbeat_interval_;
  for (Link& link : links_) ++link.missed_heartbeats;
  return true;
}

std::vector<int> HostLinks::silent_hosts() const {
  std::vector<int> hosts;
  for (int host = 0; host < std::ssize(links_) && most_missed_heartbeats_ > 0; ++host) {
    if (host != own_host_ && links_[host].missed_heartbeats > most_missed_heartbeats_) hosts.push_back(host);
  }
  return hosts;
}

void HostLinks::give_up_on(int host) {
  links_[host].is_given_up = true;
  links_[host].unsent.clear();
}

}  // namespace strictmpi::cluster
