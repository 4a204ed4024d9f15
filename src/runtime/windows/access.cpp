#include "runtime/windows/access.h"

#include "generated/catalogue.h"
#include "runtime/datatypes/runs.h"
#include "runtime/progress/clock_piggybacking.h"
#include "runtime/progress/engine.h"
#include "runtime/progress/flow_control.h"
#include "runtime/progress/remote_sites.h"
#include "runtime/state/job.h"
#include "runtime/windows/access_order.h"
#include "runtime/windows/mapped_accesses.h"
#include "runtime/windows/protocol.h"
#include "runtime/windows/small_accesses.h"

namespace strictmpi {
namespace {

// What an RMA operation does at the target, with the origin's buffers.
struct RmaOperation {
  Builtin op;
  // How many packed bytes of the target the operation updates.
  Count bytes;
  Operand operand = {};
  Buffer origin = {};
  Buffer compare = {};
  std::optional<Buffer> result = std::nullopt;
  bool is_atomic = true;
};

Operand operand_of(const RemoteBuffer& target) {
  return target.buffer.bytes() == 0 ? Operand() : Operand::packed(*target.buffer.layout->unit());
}

EpochKind kind_of(const Epochs& epochs) {
  if (epochs.is_passive()) return EpochKind::kLock;
  return Epochs::is_open(epochs.start) ? EpochKind::kStart : EpochKind::kFence;
}

class Access : public Request {
 public:
  Access(const RemoteBuffer& target, RmaOperation&& operation)
      : Request(&target.window), target_(target), operation_(std::move(operation)) {}

  bool must_be_completed() const override { return true; }

  void accept(const AccessReply& reply, Bytes data) {
    deliver(reply.fragment.position, data);
    learn_on_completion(clock_from(peer()));
    window().targets[target_.rank].known_values = reply.known_values;
    fetched_ += reply.fragment.bytes;
    if (fetched_ == total_bytes()) window().targets[target_.rank].answered = issued_as_;
    finish_if_done();
  }

  void accept(const DirectReply& reply) {
    using enum DirectReply::Result;
    Target& target = window().targets[target_.rank];
    --window().undecided_accesses;
    if (writes_after_reply_) write_to_pages();
    if (reply.result == kReadable) learn_on_completion(clock_from(peer()));
    if (reply.result == kDone || (reply.result == kReadable && (has_read_ || try_to_read(reply.data)))) {
      sent_ = fetched_ = total_bytes();
      return finish_if_done();
    }
    target.allows_direct_access = false;
    ++target.issued;
    ++window().resent_accesses;
    info_.is_observed = false;
    send_fragments();
  }

 private:
  Window& window() const { return target_.window; }
  Peer peer() const { return window().comm->members()[target_.rank]; }

  RankSlot& slot_of_target() const { return job_memory().slot(static_cast<int>(peer().index)); }

  // The value may be the target's answer to a direct store in another of its windows.
  bool is_counted_fetch() const { return operation_.result && is_in_own_job(peer()) && !job_memory().spans_hosts(); }

  STRICTMPI_HOT void begin() override {
    if (target_.rank == kProcNull) return complete();
    info_ = access_info_of(window(), operation_.is_atomic);
    if (is_tracing() && operation_.is_atomic && total_bytes() > 0)
      trace_atomic_access(target_, operation_.bytes > 0 ? operation_.op : Builtin::kNoOp,
                          operation_.result.has_value());
    if (info_.epoch == EpochKind::kFence) window().epochs.fence_access = info_.site;

    Target& target = window().targets[target_.rank];
    const VectorClock clock = info_.is_observed ? share_clock() : VectorClock();
    if (info_.is_observed) {
      send_site_and_clock(target, clock);
      if (suits_mapped_access() && try_in_mapped_memory(clock)) return complete();
    }
    if (is_counted_fetch()) {
      ++slot_of_target().pending_fetches;
      note_sent_fetch();
    }
    issued_as_ = ++target.issued;
    ++target.unfinished;
    if (info_.is_observed) credit_.charge(0);
    if (target.allows_direct_access && suits_direct_access()) return send_direct_access(clock);
    send_fragments();
  }

  void deliver(Count position, Bytes data) {
    if (may_write_data(0)) operation_.result->unpack(position, std::ssize(data), data.data());
    note_fetched(info_.number, data);
  }

  bool suits_mapped_access() const {
    const Count bytes = total_bytes();
    const bool is_one_fragment =
        bytes > 0 && bytes <= kLargestMappedAccess && (only_fetches() || operation_.bytes == bytes);
    return (operation_.is_atomic || operation_.result) && is_one_fragment && target_.buffer.is_contiguous() &&
           is_mapped_under_lock(target_);
  }

  [[gnu::noinline]] bool try_in_mapped_memory(const VectorClock& clock) {
    const Segment segment{target_.buffer.start(), total_bytes()};
    std::array<std::byte, 2 * kLargestMappedAccess> operands;
    std::array<std::byte, kLargestMappedAccess> fetched;
    pack_operands(operation_.bytes, operands.data());
    const MappedAccess access{next_fragment(segment.bytes, 1), segment, clock, operands.data(), fetched.data()};
    const std::optional<VectorClock> learnt = try_mapped_access(window(), target_.rank, access);
    if (!learnt) return false;
    if (operation_.result) deliver(0, Bytes(fetched).first(segment.bytes));
    learn_on_completion(*learnt);
    return true;
  }

  void pack_operands(Count origin_bytes, std::byte* to) const {
    operation_.origin.pack(sent_, origin_bytes, to);
    operation_.compare.pack(0, operation_.compare.bytes(), to + origin_bytes);
  }

  void learn_on_completion(const VectorClock& of_values) {
    completion_clock_.add(of_values);
    window().targets[target_.rank].acquired_clock.add(of_values);
  }

  const Buffer& local_buffer() const { return operation_.result ? *operation_.result : operation_.origin; }

  bool suits_direct_access() const {
    return total_bytes() >= DirectAccess::kSmallestBytes && !operation_.is_atomic && info_.is_observed &&
           local_buffer().is_contiguous() && target_.buffer.is_contiguous() && shares_memory_with(peer());
  }

  [[gnu::noinline]] void send_direct_access(const VectorClock& clock) {
    const Segment segment{target_.buffer.start(), total_bytes()};
    std::byte* const pages = window().map_target(target_.rank);
    const Address local = local_buffer().start();
    ++window().undecided_accesses;
    engine().outbox().send(
        peer(), DirectAccess{next_fragment(segment.bytes, 1), segment, address_of(this), pages != nullptr ? 0 : local});

    // The origin copies without waiting for the reply, since the target may be busy with a copy of its own.
    if (operation_.result) return read_early(pages, segment);
    if (pages == nullptr) return;
    // As for a small put (small_accesses.h), no fetch may see the data, or an answer to it, before the record.
    const bool may_be_overtaken = engine().outbox().has_backlog(peer()) || slot_of_target().pending_fetches != 0;
    writes_after_reply_ = info_.epoch == EpochKind::kLock && may_be_overtaken;
    if (writes_after_reply_) return;
    add_to_published(slot_of_target().published_clock, clock);
    write_to_pages();
  }

  void write_to_pages() const {
    const DirectWrite counted(slot_of_target());
    std::memcpy(window().map_target(target_.rank) + target_.buffer.start(), pointer_to(local_buffer().start()),
                total_bytes());
  }

  void read_early(const std::byte* pages, const Segment& segment) {
    const Address base = window().targets[target_.rank].exposure.base;
    if (pages != nullptr) {
      if (may_write_data(0)) std::memcpy(pointer_to(local_buffer().start()), pages + segment.offset, segment.bytes);
      has_read_ = true;
    } else if (base != 0) {
      has_read_ = try_to_read(base + segment.offset);
    }
    // The program runs on until the target replies, and could change what has been read.
    if (watcher) watcher->data_paused();
  }

  bool try_to_read(Address data) {
    const RemoteRead read{data, pointer_to(local_buffer().start()), total_bytes()};
    if (!may_write_data(0) || engine().transport().read(peer(), {&read, 1})) return true;
    if (watcher) watcher->data_paused();
    return false;
  }

  void send_fragments() {
    engine().outbox().stream(peer(), [this] {
      while (sent_ < total_bytes()) {
        if (!try_send_fragment()) return false;
      }
      finish_if_done();
      return true;
    });
  }

  // Sends ahead what the target's observer needs: the call site and the piggybacked vector clock.
  void send_site_and_clock(Target& target, const VectorClock& clock) {
    describe_site_to(peer(), info_.site);
    piggyback_clock(peer(), clock);
    if (!operation_.result) return;
    target.last_fetch = epoch_of_fetch(info_.number);
    completion_clock_.add(target.last_fetch);
    if (operation_.is_atomic) return;
    if (const std::optional<SmallAccess> get = as_small_access(*operation_.result, target_, false))
      note_recorded(*get, info_, clock);
  }

  // A fetch covers the whole target, even if the origin has less to accumulate.
  Count total_bytes() const { return operation_.result ? target_.buffer.bytes() : operation_.bytes; }

  void finish_if_done() {
    if (sent_ < total_bytes() || (operation_.result && fetched_ < total_bytes())) return;
    --window().targets[target_.rank].unfinished;
    if (is_counted_fetch()) --slot_of_target().pending_fetches;
    credit_.refund();
    if (is_tracing() && operation_.result)
      trace_order(EventType::kAwait, key_of_own_accesses(window(), target_.rank), operation());
    complete();
  }

  // Lists the segments of as many whole elements up to `end` as a fragment holds, and returns their size in bytes.
  Count plan_fragment(Count end, std::vector<Segment>& segments) {
    const Count element = operation_.operand.stride;
    while (true) {
      const Count bytes = std::min(end - sent_, std::max(fragment_bytes_ / element, Count{1}) * element);
      segments.clear();
      if (target_.buffer.is_contiguous()) {
        segments.push_back({target_.buffer.start() + sent_, bytes});
      } else {
        list_segments(bytes, segments);
      }
      if (std::ssize(segments) <= AccessFragment::kMaxSegments) return bytes;
      fragment_bytes_ = bytes / 2;
    }
  }

  [[gnu::noinline]] void list_segments(Count bytes, std::vector<Segment>& segments) const {
    for_each_run(*target_.buffer.layout, target_.buffer.address, sent_, bytes, [&](Address offset, Count length) {
      segments.push_back({offset, length});
    });
  }

  bool only_fetches() const { return sent_ >= operation_.bytes; }

  AccessFragment next_fragment(Count bytes, Count segments) const {
    return {.window = window().id(),
            .fetcher = operation_.result ? address_of(this) : 0,
            .position = sent_,
            .bytes = bytes,
            .segments = segments,
            .info = info_,
            .op = only_fetches() ? Builtin::kNoOp : operation_.op,
            .operand = operation_.operand,
            .compares = operation_.compare.bytes() > 0};
  }

  bool try_send_fragment() {
    auto& segments = singleton<std::vector<Segment>>();
    const Count bytes = plan_fragment(only_fetches() ? total_bytes() : operation_.bytes, segments);
    const AccessFragment fragment = next_fragment(bytes, std::ssize(segments));
    const auto segment_bytes = static_cast<Count>(std::span(segments).size_bytes());
    const Count origin_bytes = only_fetches() ? 0 : bytes;
    auto fill = [&](std::byte* to) {
      std::memcpy(to, segments.data(), segment_bytes);
      pack_operands(origin_bytes, to + segment_bytes);
    };
    if (!engine().outbox().try_send(peer(), fragment, segment_bytes + origin_bytes + operation_.compare.bytes(),
                                    fill)) {
      return false;
    }
    sent_ += bytes;
    return true;
  }

  const RemoteBuffer target_;
  const RmaOperation operation_;
  AccessInfo info_{};
  FlowControlCredit credit_;
  Count fragment_bytes_ = AccessFragment::kMaxBytes;
  // The value of Target::issued that counts this access.
  Count issued_as_ = 0;
  Count sent_ = 0;
  Count fetched_ = 0;
  bool has_read_ = false;
  bool writes_after_reply_ = false;
};

}  // namespace

AccessInfo access_info_of(const Window& window, bool is_atomic) {
  return {.site = current_call().site,
          .number = number_access(),
          .fences = window.epochs.fences,
          .origin = window.rank(),
          .epoch = kind_of(window.epochs),
          .is_atomic = is_atomic,
          .is_observed = window.is_held(),
          .shares_memory = may_share_memory()};
}

ClockEpoch epoch_of_fetch(Count number) {
  return {actor_of(job().self, LogicalThread::kFetchLane), number};
}

STRICTMPI_HOT Ref<Request> make_put(const Buffer& origin, const RemoteBuffer& target) {
  return make_ref<Access>(
      target, RmaOperation{.op = Builtin::kReplace, .bytes = origin.bytes(), .origin = origin, .is_atomic = false});
}

STRICTMPI_HOT Ref<Request> make_get(Buffer result, const RemoteBuffer& target) {
  return make_ref<Access>(
      target, RmaOperation{.op = Builtin::kNoOp, .bytes = 0, .result = std::move(result), .is_atomic = false});
}

Ref<Request> make_accumulate(Buffer origin, const RemoteBuffer& target, const Op& op) {
  return make_ref<Access>(target,
                          RmaOperation{op.builtin.value(), origin.bytes(), operand_of(target), std::move(origin)});
}

Ref<Request> make_get_accumulate(Buffer origin, Buffer result, const RemoteBuffer& target, const Op& op) {
  return make_ref<Access>(
      target,
      RmaOperation{op.builtin.value(), origin.bytes(), operand_of(target), std::move(origin), {}, std::move(result)});
}

Ref<Request> make_compare_and_swap(Buffer origin, Buffer compare, Buffer result, const RemoteBuffer& target) {
  return make_ref<Access>(target, RmaOperation{Builtin::kReplace, origin.bytes(), operand_of(target), std::move(origin),
                                               std::move(compare), std::move(result)});
}

void on_packet(Peer /*sender*/, const DirectReply& reply, Bytes /*data*/) {
  pointer_to<Access>(reply.access)->accept(reply);
}

void on_packet(Peer /*sender*/, const AccessReply& reply, Bytes data) {
  const AccessFragment& fragment = reply.fragment;
  Window* window = reply.is_refused ? find_window(fragment.window) : nullptr;
  if (window != nullptr && !window->refused_access) {
    window->refused_access = problem::WindowNotAttached{.bytes = reply.refused.bytes,
                                                        .address = hexadecimal(reply.refused.offset),
                                                        .rank = reply.target_rank,
                                                        .accessed = fragment.info.site};
  }
  if (fragment.fetcher != 0) pointer_to<Access>(fragment.fetcher)->accept(reply, data);
}

}  // namespace strictmpi
