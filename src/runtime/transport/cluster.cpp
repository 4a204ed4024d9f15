#include "runtime/transport/cluster.h"

#include <mutex>

#include "runtime/config/timeouts.h"
#include "runtime/network/completion_watcher.h"
#include "runtime/network/network.h"

namespace strictmpi {
namespace {

static_assert(Datagram::footprint(kMaxPacketBytes) <= Datagram::kCapacity);

// Polling the network takes a system call, so local packets come first, but a flood of them must not starve the
// network.
constexpr unsigned kLocalPacketsInARow = 32;

constexpr Count kShortestBulk = 64 << 10;

// Touching each page makes a bad buffer fault here, where the crash handler can explain it. Inside the provider, the
// fault would only break the link.
void touch_pages(auto bytes, auto touch) {
  constexpr std::size_t kSmallestPage = 4096;
  for (std::size_t offset = 0; offset < bytes.size(); offset += kSmallestPage) touch(bytes[offset]);
  touch(bytes.back());
}

// Predicts whether the program answers a message at once. The message's acknowledgement can then be piggybacked on the
// answer's datagram.
class AnswerPredictor {
 public:
  bool is_likely() const { return is_likely_; }

  void note_acknowledgement(int rank) {
    acknowledged_ = rank;
    acknowledged_at_ = Clock::now();
  }

  void note_packet(int rank) {
    if (!acknowledged_) return;
    is_likely_ = rank == *acknowledged_ && Clock::now() - acknowledged_at_ < timeout::kPromptAnswer;
    acknowledged_.reset();
  }

  void note_waiting() {
    if (std::exchange(acknowledged_, std::nullopt)) is_likely_ = false;
  }

 private:
  bool is_likely_ = false;
  std::optional<int> acknowledged_;
  Clock::time_point acknowledged_at_;
};

class ClusterTransport : public Transport {
 public:
  ClusterTransport(const JobMemory& memory, int own_index, std::unique_ptr<Transport> on_host,
                   BrokenLinkHandler on_broken)
      : memory_(memory),
        own_(memory.slot(own_index)),
        own_job_(memory.id()),
        on_host_(std::move(on_host)),
        on_broken_(on_broken),
        network_(memory.secret(), own_index, [&memory](int rank) { return memory.slot(rank).address.get(); }),
        watcher_(network_.fabric().descriptor(), [this] { handle_watcher_event(); }) {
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
    predictor_.note_packet(reserved_.rank);
    network_.push();
    schedule_retry();
  }

  void push_with_answer() override {
    if (reserved_.rank == kOnHost) return;
    const std::lock_guard guard(mutex_);
    if (!predictor_.is_likely()) network_.push();
    predictor_.note_acknowledgement(reserved_.rank);
    schedule_retry();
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
    schedule_retry();
  }

  bool has_delivered_all() override {
    const std::lock_guard guard(mutex_);
    const bool has_all = network_.has_delivered([this](int rank) { return memory_.slot(rank).has_exited.load(); });
    schedule_retry();
    return has_all;
  }

  bool read(Peer peer, std::span<const RemoteRead> reads) override {
    return !is_remote(peer) && on_host_->read(peer, reads);
  }

  Ticket expect_bulk(Peer peer, std::span<std::byte> buffer) override {
    if (!is_remote(peer) || std::ssize(buffer) < kShortestBulk) return 0;
    touch_pages(buffer, [](volatile std::byte& byte) { byte = std::byte{byte}; });
    const std::lock_guard guard(mutex_);
    return network_.expect_bulk(static_cast<int>(peer.index), buffer);
  }

  bool send_bulk(Peer peer, Ticket ticket, Bytes bytes) override {
    if (std::exchange(touched_, ticket) != ticket)
      touch_pages(bytes, [](const volatile std::byte& byte) { return byte; });
    const std::lock_guard guard(mutex_);
    return network_.send_bulk(static_cast<int>(peer.index), ticket, bytes);
  }

  bool shares_memory_with(Peer peer) const override { return !is_remote(peer) && on_host_->shares_memory_with(peer); }
  void give_receipt(Peer sender, Receipt receipt) override { on_host_->give_receipt(sender, receipt); }
  ExpectedReceipts& expected_receipts() override { return on_host_->expected_receipts(); }

  bool wake_slow_peers(WakeUpScope scope) override { return on_host_->wake_slow_peers(scope); }
  void set_answering(bool is_answering) override { on_host_->set_answering(is_answering); }

  void set_polling(bool is_polling) override {
    has_polled_.store(true, std::memory_order_relaxed);
    on_host_->set_polling(is_polling);
  }

  // The monitor keeps the slots of other hosts' ranks up to date.
  Presence presence(Peer peer) override { return on_host_->presence(peer); }
  void forget_jobs(const std::function<bool(JobId)>& is_needed) override { on_host_->forget_jobs(is_needed); }

  Doorbell doorbell() const override { return on_host_->doorbell(); }
  void ring() override { on_host_->ring(); }

  bool has_activity(Doorbell since) override {
    if (on_host_->has_activity(since)) return true;
    const std::lock_guard guard(mutex_);
    return network_.look();
  }

  bool is_polling_costly() const override { return true; }

  void sleep(Doorbell since, Clock::duration at_most) override {
    if (hand_over_to_watcher()) on_host_->sleep(since, at_most);
  }

  void await_wake_up() override {
    if (!hand_over_to_watcher()) {
      if (!own_.is_polling) return;
      watcher_.add_tick();
      ring();
    }
    on_host_->await_wake_up();
  }

  void wake_service_thread() override { on_host_->wake_service_thread(); }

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
    predictor_.note_waiting();
    const Bytes packet = network_.peek();
    network_.push();
    if (network_.take_change()) ring();
    for (const auto& [rank, reason] : network_.take_broken_links()) on_broken_(rank, reason);
    schedule_retry();
    return packet;
  }

  // Unsent datagrams are retried on a timer, since no event says that a connection has been made, an address has become
  // known, or an answer has failed to come.
  void schedule_retry() {
    if (network_.has_unsent() && !is_ticking_.exchange(true)) watcher_.add_tick();
  }

  // Arms the completion-queue watcher before a sleep. Returns false, without doing so, if there is work.
  bool hand_over_to_watcher() {
    const std::lock_guard guard(mutex_);
    if (network_.look()) return false;
    const bool may_wait = network_.fabric().may_wait();
    is_ticking_ = !may_wait || network_.has_unsent();
    watcher_.request(may_wait, is_ticking_);
    return true;
  }

  // Runs on the watcher's thread. While the program keeps polling for packets, it finds them itself, and the watcher
  // only checks that it still polls.
  void handle_watcher_event() {
    std::unique_lock lock(mutex_, std::try_to_lock);
    // Waiting for the thread that is using the network would only compete for its core.
    if (!lock) {
      watcher_.add_tick();
      return ring();
    }
    const bool is_polled = has_polled_.exchange(false) || own_.is_polling;
    is_ticking_ = is_polled;
    watcher_.request(false, is_polled);
    lock.unlock();
    is_polled ? ring() : wake_service_thread();
  }

  const JobMemory& memory_;
  RankSlot& own_;
  const JobId own_job_;
  const std::unique_ptr<Transport> on_host_;
  const BrokenLinkHandler on_broken_;
  Reservation reserved_;
  AnswerPredictor predictor_;
  Ticket touched_ = 0;
  unsigned local_packets_ = 0;
  bool is_peeked_remote_ = false;
  std::atomic<bool> has_polled_ = false;
  std::atomic<bool> is_ticking_ = false;
  // The network has a mutex of its own, since threads poll it without the library's lock.
  std::mutex mutex_;
  Network network_;
  CompletionWatcher watcher_;
};

}  // namespace

std::unique_ptr<Transport> make_cluster_transport(const JobMemory& memory, int own_index,
                                                  std::unique_ptr<Transport> on_host, BrokenLinkHandler on_broken) {
  return std::make_unique<ClusterTransport>(memory, own_index, std::move(on_host), on_broken);
}

}  // namespace strictmpi
