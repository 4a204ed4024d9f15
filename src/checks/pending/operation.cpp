#include "checks/pending/operation.h"

#include "checks/packing/packed_types.h"
#include "checks/pending/unset_data.h"
#include "checks/races/local_accesses.h"
#include "checks/reports/reporter.h"
#include "generated/catalogue.h"
#include "runtime/base/processor.h"

namespace strictmpi::checks {
namespace {

STRICTMPI_RARE void report_in_use(const BufferUse& use, const Call& made, PendingBuffer& pending) {
  if (use.use == Use::kRead && pending.argument.use == Use::kRead)
    return report(problem::FileBufferShared{current_function(), pending.user_description(), pending.call});
  pending.mark_explained();
  report(problem::BufferInUse{.parameter = use.name.text(),
                              .address = hexadecimal(shared_byte(use.buffer, pending.argument.buffer).value()),
                              .other = pending.argument.name.text(),
                              .user = pending.user_description(),
                              .made = made,
                              .started = pending.call});
}

bool is_plain(const BufferUse& use) {
  return !use.must_be_set && !use.placement.has_finding && !use.placement.shortage;
}

}  // namespace

bool report_if_in_use(const BufferUse& use, const Call& made) {
  PendingBuffer* pending = use.placement.has_finding ? nullptr : conflicting_pending_buffer(use.buffer, use.claimed);
  if (pending != nullptr) report_in_use(use, made, *pending);
  return pending != nullptr;
}

PendingOperation::PendingOperation(std::span<const BufferUse> uses, PendingBuffer::Purpose purpose, const Call& call)
    : call_(call),
      has_plain_buffer_(purpose == PendingBuffer::Purpose::kTransfer && uses.size() == 1 && is_plain(uses.front())) {
  for (const BufferUse& use : uses) {
    if (use.placement.shortage) {
      track_what_fits(use, purpose);
    } else {
      may_refuse_data_ |= buffers_.add(use, purpose, call_).is_on_stack();
    }
  }
}

// Whatever lies past the end of the memory is not tracked as part of the buffer. The overrun has a finding of its own.
void PendingOperation::track_what_fits(const BufferUse& use, PendingBuffer::Purpose purpose) {
  shortage_ = use.placement.shortage;
  may_refuse_data_ = true;
  BufferUse fitting = use;
  fitting.buffer.count = shortage_->room / use.buffer.layout->size();
  if (fitting.buffer.count > 0) buffers_.add(fitting, purpose, call_);
}

void PendingOperation::track_partitions(const Counts& partitions, Count of) {
  const BufferUse& whole = (*buffers_.begin()).argument;
  const Count length = whole.buffer.length() / of;
  has_partitions_ = true;
  for (const Count partition : partitions) {
    const BufferUse part{whole.buffer.slice(partition * length, length), Use::kRead, whole.name, whole.placement};
    const bool has_conflict = report_if_in_use(part, call_);
    if (whole.must_be_set) report_if_unset(part.buffer, part.name, call_);
    PendingBuffer& pending = buffers_.add(part, PendingBuffer::Purpose::kTransfer, call_);
    pending.open();
    if (!has_conflict && !part.placement.has_finding) pending.take_checksum();
  }
}

bool PendingOperation::is_send_of_previous_call() const {
  for (const PendingBuffer& pending : buffers_) {
    if (pending.argument.use != Use::kRead) return false;
  }
  return is_pending_ && started_in_ + 1 == call_history.calls();
}

void PendingOperation::verify_without_completion() {
  for (PendingBuffer& pending : buffers_) {
    if (!pending.report_if_out_of_scope()) pending.verify_checksum(false);
  }
}

void PendingOperation::stop_tracking() {
  is_pending_ = false;
  has_plain_buffer_ = false;
  buffers_.clear();
}

[[gnu::noinline]] void PendingOperation::check_restart() {
  for (PendingBuffer& pending : buffers_) {
    if (!pending.report_if_out_of_scope())
      check_still_allocated(pending.argument.buffer, pending.argument.use, pending.argument.name, call_);
  }
}

void PendingOperation::copied_at_once() {
  has_data_ = true;
  for (PendingBuffer& pending : buffers_) pending.take_checksum();
}

STRICTMPI_HOT void PendingOperation::starting() {
  if (unlikely(!has_nothing_to_check_at_start())) return check_and_start();
  note_start();
  buffers_.first().open();
}

bool PendingOperation::has_nothing_to_check_at_start() {
  return likely(has_plain_buffer_) && likely(!is_pending_) && likely(!is_restarted()) &&
         likely(!is_any_memory_exposed()) && likely(!buffers_.first().may_overlap_another());
}

[[gnu::noinline]] STRICTMPI_HOT void PendingOperation::check_and_start() {
  if (unlikely(is_pending_) && started_in_ == call_history.calls()) return;
  if (unlikely(is_restarted())) check_restart();
  bool has_conflict = false;
  for (const PendingBuffer& pending : buffers_) has_conflict |= check_at_start(pending);
  for (PendingBuffer& pending : buffers_) {
    pending.open();
    if (has_conflict || pending.argument.placement.has_finding) pending.mark_explained();
  }
  note_start();
}

// Returns whether another operation uses the buffer.
bool PendingOperation::check_at_start(const PendingBuffer& pending) const {
  if (unlikely(pending.purpose != PendingBuffer::Purpose::kTransfer)) return false;
  const BufferUse& use = pending.argument;
  const bool is_in_use =
      unlikely(pending.may_overlap_another()) && report_if_in_use(use, is_restarted() ? call_ : kUnknownCall);
  if (unlikely(use.must_be_set)) report_if_unset(use.buffer, use.name, call_);
  if (use.use == Use::kRead) note_buffer_use(use.buffer, Use::kRead, &call_);
  return is_in_use;
}

void PendingOperation::note_start() {
  started_in_ = call_history.calls();
  is_pending_ = true;
  has_data_ = false;
  has_copied_out_ = false;
  is_being_written_ = false;
  refusal_ = nullptr;
}

STRICTMPI_HOT void PendingOperation::started() {
  if (unlikely(has_copied_out_)) return;
  buffers_.for_each([this](PendingBuffer& pending) {
    if (!has_data_ || pending.argument.use == Use::kRead) pending.take_checksum();
  });
}

STRICTMPI_HOT const Problem* PendingOperation::data_arriving(Count bytes, bool is_staged) {
  if (unlikely(may_refuse_data_) && find_refusal(bytes) != nullptr) return refusal_;
  if (unlikely(!is_pending_)) return nullptr;
  has_data_ = true;
  is_being_written_ = true;
  if (unlikely(is_staged)) return nullptr;
  buffers_.for_each([](PendingBuffer& pending) {
    if (unlikely(pending.argument.use == Use::kRead)) return;
    pending.verify_checksum(false);
    pending.forget_checksum();
  });
  return nullptr;
}

[[gnu::noinline]] const Problem* PendingOperation::find_refusal(Count bytes) {
  if (shortage_ && bytes > shortage_->room) return refusal_ = &shortage_->refusal;
  if (!is_pending_) return nullptr;
  for (PendingBuffer& pending : buffers_) {
    // The data could land on the library's own frames.
    const Problem* problem = pending.argument.use == Use::kWrite ? pending.report_if_out_of_scope() : nullptr;
    if (problem != nullptr) refusal_ = problem;
  }
  return refusal_;
}

void PendingOperation::copy_staged(std::byte* to, Bytes data) {
  if (!is_pending_ || buffers_.begin() == buffers_.end()) return copy_between_cores(to, data.data(), data.size());
  PendingBuffer& pending = *buffers_.begin();
  has_copied_out_ = pending.argument.use == Use::kRead;
  has_copied_out_ ? pending.take_checksum_and_copy(to, data) : pending.verify_checksum_and_overwrite(to, data);
}

STRICTMPI_HOT void PendingOperation::data_paused() {
  if (!std::exchange(is_being_written_, false)) return;
  for (PendingBuffer& pending : buffers_) {
    if (pending.argument.use == Use::kWrite) pending.take_checksum();
  }
}

STRICTMPI_HOT void PendingOperation::collected() {
  if (unlikely(!std::exchange(is_pending_, false))) return;
  buffers_.for_each([this](PendingBuffer& pending) {
    check_at_completion(pending);
    pending.close();
  });
  if (unlikely(shortage_) && refusal_ != &shortage_->refusal) warn_of_shortage();
  if (unlikely(has_partitions_)) buffers_.keep_first_only();
}

void PendingOperation::check_at_completion(PendingBuffer& pending) const {
  pending.report_if_scope_has_ended();
  pending.verify_checksum(pending.argument.use == Use::kRead);
  if (!has_data_ || pending.argument.use != Use::kWrite) return;
  note_buffer_use(pending.argument.buffer, Use::kWrite, &call_);
  if (unlikely(Observer::knows_packed_types)) note_overwritten(pending.argument.buffer);
}

void PendingOperation::warn_of_shortage() const {
  Problem warning = shortage_->warning;
  warning.blame(call_);
  report(std::move(warning));
}

void PendingOperation::abandoned() {
  is_pending_ = false;
  if (unlikely(has_partitions_)) buffers_.keep_first_only();
  buffers_.for_each([](PendingBuffer& pending) { pending.close(); });
}

void track_partitions(const Partitioned& send, const Counts& partitions) {
  if (send.watcher) static_cast<PendingOperation&>(*send.watcher).track_partitions(partitions, send.partitions());
}

}  // namespace strictmpi::checks
