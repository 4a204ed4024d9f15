#include "runtime/transport/shared_memory.h"

#include <sys/prctl.h>
#include <sys/uio.h>

#include <bit>
#include <csignal>
#include <vector>

#include "runtime/base/futex.h"
#include "runtime/base/per_peer.h"
#include "runtime/base/valgrind.h"
#include "runtime/config/timeouts.h"

namespace strictmpi {
namespace {

class SharedMemoryTransport : public Transport {
 public:
  SharedMemoryTransport(const JobMemory& memory, std::uint32_t own_index, bool single_copy)
      : memory_(memory),
        own_(memory.slot(own_index)),
        own_index_(own_index),
        salt_(memory.salt()),
        own_job_(memory.id()),
        links_(own_job_),
        can_read_peers_(single_copy) {
    // Under Yama, a process is readable only by the descendants of a process that it names. The ranks of a cluster's
    // launcher and their monitor have no ancestor in common.
    prctl(PR_SET_PTRACER, memory.is_under_launcher() ? PR_SET_PTRACER_ANY : memory.creator());
  }

  STRICTMPI_HOT std::byte* reserve(Peer peer, Count bytes) override {
    if (unlikely(!links_.is_known_rank(peer)) || unlikely(!links_[peer].is_awaited))
      return await_and_reserve(peer, bytes);
    return reserve_in_inbox(links_[peer], peer, bytes);
  }

  STRICTMPI_HOT void commit() override {
    if (reserved_.slot == nullptr) return;
    RankSlot& slot = *reserved_.slot;
    slot.inbox.publish(reserved_.position, reserved_.bytes, reserved_.salt);
    // No fence is needed, even with weak ordering: claiming and this load are sequentially consistent, so a sleeper
    // that is missed here has seen the claim. See sleep().
    if (unlikely(slot.has_sleepers.load())) ring_doorbell(slot);
  }

  STRICTMPI_HOT void prefetch_room(Peer peer) override {
    const Link& link = links_[peer];
    if (link.slot != nullptr) link.slot->inbox.prefetch_room(link.known_head);
  }

  Bytes peek() override {
    if (!own_.inbox.has_packet(salt_)) {
      packets_in_a_row_ = 0;
      return {};
    }
    // Outside a burst, reading ahead would take a line away from the writer that is about to fill it.
    constexpr std::uint64_t kShortestBurst = 3;
    if (++packets_in_a_row_ >= kShortestBurst) own_.inbox.read_ahead(packets_in_a_row_ == kShortestBurst);
    return own_.inbox.front();
  }

  STRICTMPI_HOT void consume() override { is_under_valgrind_ ? clear_and_pop() : pop(); }

  bool read(Peer peer, std::span<const RemoteRead> reads) override {
    // A single process_vm_readv moves less than 2 GiB.
    constexpr Count kMaxBytes = Count{1} << 30;
    for (const RemoteRead& each : reads) {
      for (Count done = 0; done < each.bytes; done += kMaxBytes) {
        const Count bytes = std::min(each.bytes - done, kMaxBytes);
        if (!read_once(peer, {each.remote + done, static_cast<std::byte*>(each.local) + done, bytes})) return false;
      }
    }
    return true;
  }

  bool shares_memory_with(Peer peer) const override { return peer.job == own_job_; }

  STRICTMPI_HOT void give_receipt(Peer sender, Receipt receipt) override {
    RankSlot& slot = memory_.slot(static_cast<int>(sender.index));
    slot.receipts.give(receipt);
    if (unlikely(slot.has_sleepers.load())) ring_doorbell(slot);
  }

  ExpectedReceipts& expected_receipts() override { return receipts_; }

  bool wake_slow_peers(WakeUpScope scope) override {
    std::erase_if(awaited_, [this, scope](Peer peer) {
      Link& link = links_[peer];
      RankSlot& slot = *link.slot;
      link.is_awaited = slot.inbox.head() < link.awaited_head && !slot.has_exited;
      const bool is_worth_it = scope == WakeUpScope::kAll || !slot.has_idle_wake_ups || slot.has_blocked_writers;
      if (link.is_awaited && is_worth_it && !slot.is_polling) ring_service_doorbell(slot);
      return !link.is_awaited;
    });
    return !awaited_.empty();
  }

  void set_answering(bool is_answering) override { own_.has_idle_wake_ups = !is_answering; }
  void set_polling(bool is_polling) override { own_.is_polling.store(is_polling, std::memory_order_release); }

  Presence presence(Peer peer) override {
    const RankSlot* slot = link_to(peer).slot;
    if (slot == nullptr) return Presence::kGone;
    // Another job's monitor may have been killed before it could set `has_exited`.
    const bool has_ended = slot->has_exited || (peer.job != own_job_ && slot->pid != 0 && kill(slot->pid, 0) != 0);
    if (slot->phase == Phase::kRunning) return has_ended ? Presence::kDead : Presence::kActive;
    if (has_ended) return Presence::kGone;
    return slot->phase == Phase::kFinalized ? Presence::kFinalized : Presence::kActive;
  }

  void forget_jobs(const std::function<bool(JobId)>& is_needed) override {
    std::erase_if(other_jobs_, [&](const auto& entry) {
      const JobId job = entry.first;
      if (is_needed(job)) return false;
      std::erase_if(awaited_, [job](Peer peer) { return peer.job == job; });
      links_.forget(job);
      return true;
    });
  }

  Doorbell doorbell() const override { return own_.doorbell; }
  void ring() override { ring_doorbell(own_); }
  bool has_activity(Doorbell since) override {
    return own_.inbox.has_packet(salt_) || own_.doorbell != since || receipts_.has_any_arrived();
  }

  void sleep(Doorbell since, Clock::duration at_most) override {
    const bool is_first_sleep = !own_.has_sleepers.exchange(true);
    // Publishing has no fence, so only a writer that has yet to claim its room is sure to see a sleeper. A receipt
    // has none either, and may be on its way as the flag is set.
    if (!own_.inbox.is_empty() || (is_first_sleep && !receipts_.empty()))
      at_most = std::min(at_most, timeout::kPublishing);
    at_most = Clock::in_real_time(at_most);
    const auto seconds = std::chrono::floor<std::chrono::seconds>(at_most);
    const timespec timeout{seconds.count(), std::chrono::nanoseconds(at_most - seconds).count()};
    if (!has_activity(since)) futex_wait(own_.doorbell, since, &timeout);
  }

  void await_wake_up() override {
    while (own_.service_doorbell == wake_ups_seen_) futex_wait(own_.service_doorbell, wake_ups_seen_);
    wake_ups_seen_ = own_.service_doorbell;
  }

  void wake_service_thread() override { ring_service_doorbell(own_); }

 private:
  struct Link {
    // The slot is null if there is no such process.
    RankSlot* slot = nullptr;
    std::uint64_t salt = 0;
    Inbox::Position known_head = 0;
    // The peer has consumed all that we sent once its head has reached this position.
    Inbox::Position awaited_head = 0;
    bool is_awaited = false;
  };

  struct Reservation {
    RankSlot* slot = nullptr;
    std::uint64_t salt = 0;
    Inbox::Position position = 0;
    Count bytes = 0;
  };

  Link& link_to(Peer peer) {
    Link& link = links_[peer];
    if (link.slot == nullptr) open(link, peer);
    return link;
  }

  STRICTMPI_RARE void open(Link& link, Peer peer) {
    const JobMemory* memory = peer.job == own_job_ ? &memory_ : other_job(peer.job);
    if (memory != nullptr && std::cmp_less(peer.index, memory->size()))
      link = {&memory->slot(static_cast<int>(peer.index)), memory->salt()};
  }

  [[gnu::noinline]] std::byte* await_and_reserve(Peer peer, Count bytes) {
    Link& link = link_to(peer);
    if (link.slot == nullptr) return reserve_dropped_packet();
    if (!std::exchange(link.is_awaited, true)) awaited_.push_back(peer);
    return reserve_in_inbox(link, peer, bytes);
  }

  std::byte* reserve_in_inbox(Link& link, Peer peer, Count bytes) {
    const std::optional<Inbox::Position> position = link.slot->inbox.claim(bytes, link.known_head);
    return likely(position) ? reserve_claimed(link, *position, bytes) : reserve_in_full_inbox(link, peer, bytes);
  }

  std::byte* reserve_claimed(Link& link, Inbox::Position position, Count bytes) {
    link.awaited_head = position + 1;
    reserved_ = {link.slot, link.salt, position, bytes};
    return link.slot->inbox.payload(position);
  }

  STRICTMPI_RARE std::byte* reserve_in_full_inbox(Link& link, Peer peer, Count bytes) {
    // A writer from another job has no bit in `blocked_writers`, and finds the room when it next polls.
    if (peer.job == own_job_) {
      link.slot->blocked_writers[own_index_ / 64] |= std::uint64_t{1} << own_index_ % 64;
      link.slot->has_blocked_writers = true;
      // The reader may have emptied the inbox before it could see the flag.
      const std::optional<Inbox::Position> position = link.slot->inbox.claim(bytes, link.known_head);
      if (position) return reserve_claimed(link, *position, bytes);
    }
    link.awaited_head = link.slot->inbox.tail();
    return nullptr;
  }

  const JobMemory* other_job(JobId id) {
    std::optional<JobMemory>& memory = other_jobs_[id];
    if (!memory && !memory_.spans_hosts()) memory = JobMemory::attach(id);
    return memory ? &*memory : nullptr;
  }

  // Returns scratch room for a packet to a process that does not exist. Whoever waits for an answer finds that out from
  // presence().
  STRICTMPI_RARE std::byte* reserve_dropped_packet() {
    reserved_ = {};
    dropped_.resize(kMaxPacketBytes);
    return dropped_.data();
  }

  bool read_once(Peer peer, RemoteRead read) {
    if (!can_read_peers_ || peer.job != own_job_) return false;
    const iovec local{read.local, static_cast<std::size_t>(read.bytes)};
    const iovec remote{pointer_to(read.remote), local.iov_len};
    const ssize_t result = process_vm_readv(memory_.slot(peer.index).pid, &local, 1, &remote, 1, 0);
    if (result < 0 && (errno == EPERM || errno == ENOSYS)) can_read_peers_ = false;
    return result == read.bytes;
  }

  void pop() {
    RankSlot& own = own_;
    own.inbox.pop();
    // Waking writers for each packet's worth of room would wake them all the time.
    if (own.has_blocked_writers && own.inbox.tail() - own.inbox.head() < Inbox::kCapacity / 2) wake_writers();
  }

  // Valgrind does not see other processes write, so a packet that we sent to ourselves could leave its bytes marked as
  // undefined for ever.
  STRICTMPI_RARE void clear_and_pop() {
    std::memset(own_.inbox.payload(own_.inbox.head()), 0, own_.inbox.front().size());
    pop();
  }

  STRICTMPI_RARE void wake_writers() {
    own_.has_blocked_writers = false;
    for (int word = 0; word * 64 < memory_.size(); ++word) {
      for (std::uint64_t bits = own_.blocked_writers[word].exchange(0); bits != 0; bits &= bits - 1) {
        RankSlot& writer = memory_.slot(word * 64 + std::countr_zero(bits));
        ring_doorbell(writer);
        if (!writer.is_polling) ring_service_doorbell(writer);
      }
    }
  }

  const JobMemory& memory_;
  RankSlot& own_;
  const std::uint32_t own_index_;
  const std::uint64_t salt_;
  const JobId own_job_;
  PerPeer<Link> links_;
  std::map<JobId, std::optional<JobMemory>> other_jobs_;
  std::vector<std::byte> dropped_;
  std::vector<Peer> awaited_;
  Reservation reserved_;
  ExpectedReceipts receipts_{own_.receipts};
  std::uint64_t packets_in_a_row_ = 0;
  std::uint32_t wake_ups_seen_ = 0;
  bool can_read_peers_;
  const bool is_under_valgrind_ = is_under_valgrind();
};

}  // namespace

[[gnu::noinline]] void ring_doorbell(RankSlot& slot) {
  // A woken thread may not get a core for a while, so the flag is cleared to spare later writers the system call.
  const bool has_sleepers = slot.has_sleepers && slot.has_sleepers.exchange(false);
  ++slot.doorbell;
  if (has_sleepers || slot.has_sleepers) futex_wake(slot.doorbell);
}

void ring_service_doorbell(RankSlot& slot) {
  ++slot.service_doorbell;
  futex_wake(slot.service_doorbell);
}

std::unique_ptr<Transport> make_shared_memory_transport(const JobMemory& memory, std::uint32_t own_index,
                                                        bool single_copy) {
  return std::make_unique<SharedMemoryTransport>(memory, own_index, single_copy);
}

}  // namespace strictmpi
