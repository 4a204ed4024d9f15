#include "runtime/transport/cluster.h"

#include <mutex>

#include "runtime/network/lookout.h"
#include "runtime/network/network.h"

namespace strictmpi {
namespace {

static_assert(Datagram::footprint(kMaxPacketBytes) <= Datagram::kCapacity);

// Looking at the network takes a system call, but a flood on this host must not starve it.
constexpr unsigned kLocalPacketsInARow = 32;

constexpr Count kShortestBulk = 64 << 10;

// A bad buffer then faults where that is explained. Inside the provider, it would only break the link.
void touch_pages(auto bytes, auto touch) {
  constexpr std::size_t kSmallestPage = 4096;
  for (std::size_t offset = 0; offset < bytes.size(); offset += kSmallestPage) touch(bytes[offset]);
  touch(bytes.back());
}

// Learns whether the program answers a message at once. Its acknowledgement can then share the answer's datagram.
class AnswerForecast {
 public:
  bool is_likely() const { return is_likely_; }

  void note_acknowledgement(int rank) {
    acknowledged_ = rank;
    acknowledged_at_ = Clock::now();
  }

  void note_packet(int rank) {
    if (!acknowledged_) return;
    is_likely_ = rank == *acknowledged_ && Clock::now() - acknowledged_at_ < kPromptAnswer;
    acknowledged_.reset();
  }

  void note_waiting() {
    if (std::exchange(acknowledged_, std::nullopt)) is_likely_ = false;
  }

 private:
  static constexpr std::chrono::microseconds kPromptAnswer{50};

  bool is_likely_ = false;
  std::optional<int> acknowledged_;
  Clock::time_point acknowledged_at_;
};

class ClusterTransport : public Transport {
 public:
  ClusterTransport(const JobMemory& memory, int own_index, std::unique_ptr<Transport> on_host, void (*on_broken)(int))
      : memory_(memory),
        own_(memory.slot(own_index)),
        own_job_(memory.id()),
        on_host_(std::move(on_host)),
        on_broken_(on_broken),
        network_(memory.secret(), own_index, [&memory](int rank) { return memory.slot(rank).address.get(); }),
        lookout_(network_.fabric().descriptor(), [this] { wake_someone(); }) {
    own_.address.set(network_.fabric().address());
  }

  std::byte* reserve(Peer peer, Count bytes) override {
    reserved_ = {is_remote(peer) ? static_cast<int>(peer.index) : kOnHost, bytes};
    if (reserved_.rank == kOnHost) return on_host_->reserve(peer, bytes);
    const std::lock_guard guard(mutex_);
    return network_.reserve(reserved_.rank, bytes);
  }

  void commit() override {
    if (reserved_.rank == kOnHost) return on_host_->commit();
    const std::lock_guard guard(mutex_);
    network_.commit(reserved_.rank, reserved_.bytes);
  }

  void push() override {
    const std::lock_guard guard(mutex_);
    forecast_.note_packet(reserved_.rank);
    network_.push();
    keep_trying();
  }

  void push_with_answer() override {
    if (reserved_.rank == kOnHost) return;
    const std::lock_guard guard(mutex_);
    if (!forecast_.is_likely()) network_.push();
    forecast_.note_acknowledgement(reserved_.rank);
    keep_trying();
  }

  Bytes peek() override {
    const bool is_networks_turn = local_packets_ >= kLocalPacketsInARow;
    Bytes packet = is_networks_turn ? peek_at_network() : on_host_->peek();
    is_peeked_remote_ = is_networks_turn != packet.empty();
    if (packet.empty()) packet = is_networks_turn ? on_host_->peek() : peek_at_network();
    return packet;
  }

  void consume() override {
    if (!is_peeked_remote_) {
      ++local_packets_;
      return on_host_->consume();
    }
    const std::lock_guard guard(mutex_);
    network_.consume();
    own_.packets_from_network.fetch_add(1, std::memory_order_relaxed);
    keep_trying();
  }

  bool has_delivered_all() override {
    const std::lock_guard guard(mutex_);
    const bool has_all = network_.has_delivered([this](int rank) { return memory_.slot(rank).has_exited.load(); });
    keep_trying();
    return has_all;
  }

  bool read(Peer peer, std::span<const RemoteRead> reads) override {
    return !is_remote(peer) && on_host_->read(peer, reads);
  }

  Ticket expect_bulk(Peer peer, std::span<std::byte> room) override {
    if (!is_remote(peer) || std::ssize(room) < kShortestBulk) return 0;
    touch_pages(room, [](volatile std::byte& byte) { byte = std::byte{byte}; });
    const std::lock_guard guard(mutex_);
    return network_.expect_bulk(static_cast<int>(peer.index), room);
  }

  bool send_bulk(Peer peer, Ticket ticket, Bytes bytes) override {
    if (std::exchange(touched_, ticket) != ticket)
      touch_pages(bytes, [](const volatile std::byte& byte) { return byte; });
    const std::lock_guard guard(mutex_);
    return network_.send_bulk(static_cast<int>(peer.index), ticket, bytes);
  }

  bool nudge_slow_peers(Nudging whom) override { return on_host_->nudge_slow_peers(whom); }
  void set_answering(bool is_answering) override { on_host_->set_answering(is_answering); }

  void set_attending(bool is_attending) override {
    has_attended_.store(true, std::memory_order_relaxed);
    on_host_->set_attending(is_attending);
  }

  // The monitor keeps the slots of other hosts' ranks up to date.
  Presence presence(Peer peer) override { return on_host_->presence(peer); }
  void forget_jobs(const std::function<bool(JobId)>& is_needed) override { on_host_->forget_jobs(is_needed); }

  Bell bell() const override { return on_host_->bell(); }
  void ring() override { on_host_->ring(); }

  bool has_news(Bell since) override {
    if (on_host_->has_news(since)) return true;
    const std::lock_guard guard(mutex_);
    return network_.look();
  }

  bool is_looking_costly() const override { return true; }

  void sleep(Bell since, Clock::duration at_most) override {
    if (hand_over_to_lookout()) on_host_->sleep(since, at_most);
  }

  void await_nudge() override {
    if (!hand_over_to_lookout()) {
      if (!own_.is_attending) return;
      lookout_.add_tick();
      ring();
    }
    on_host_->await_nudge();
  }

  void nudge_self() override { on_host_->nudge_self(); }

 private:
  static constexpr int kOnHost = -1;

  struct Reservation {
    int rank = kOnHost;
    Count bytes = 0;
  };

  bool is_remote(Peer peer) const {
    const bool is_in_job = peer.job == own_job_ && std::cmp_less(peer.index, memory_.size());
    return is_in_job && memory_.slot(static_cast<int>(peer.index)).host != own_.host;
  }

  Bytes peek_at_network() {
    local_packets_ = 0;
    const std::lock_guard guard(mutex_);
    forecast_.note_waiting();
    const Bytes packet = network_.peek();
    network_.push();
    if (network_.take_change()) ring();
    for (const int rank : network_.take_broken()) on_broken_(rank);
    keep_trying();
    return packet;
  }

  // No event says that a connection has been made, an address has become known, or an answer has failed to come.
  void keep_trying() {
    if (network_.has_unsent() && !is_ticking_.exchange(true)) lookout_.add_tick();
  }

  // False if there is work instead.
  bool hand_over_to_lookout() {
    const std::lock_guard guard(mutex_);
    if (network_.look()) return false;
    const bool may_wait = network_.fabric().may_wait();
    is_ticking_ = !may_wait || network_.has_unsent();
    lookout_.request(may_wait, is_ticking_);
    return true;
  }

  // While the program keeps waiting for packets, it finds them itself, and the lookout only checks that it still does.
  void wake_someone() {
    std::unique_lock lock(mutex_, std::try_to_lock);
    // Waiting for the thread that is at the network would only take its core.
    if (!lock) {
      lookout_.add_tick();
      return ring();
    }
    const bool is_attended = has_attended_.exchange(false) || own_.is_attending;
    is_ticking_ = is_attended;
    lookout_.request(false, is_attended);
    lock.unlock();
    is_attended ? ring() : nudge_self();
  }

  const JobMemory& memory_;
  RankSlot& own_;
  const JobId own_job_;
  const std::unique_ptr<Transport> on_host_;
  void (*const on_broken_)(int);
  Reservation reserved_;
  AnswerForecast forecast_;
  Ticket touched_ = 0;
  unsigned local_packets_ = 0;
  bool is_peeked_remote_ = false;
  std::atomic<bool> has_attended_ = false;
  std::atomic<bool> is_ticking_ = false;
  // Threads look at the network without the library's lock.
  std::mutex mutex_;
  Network network_;
  Lookout lookout_;
};

}  // namespace

std::unique_ptr<Transport> make_cluster_transport(const JobMemory& memory, int own_index,
                                                  std::unique_ptr<Transport> on_host, void (*on_broken)(int)) {
  return std::make_unique<ClusterTransport>(memory, own_index, std::move(on_host), on_broken);
}

}  // namespace strictmpi
