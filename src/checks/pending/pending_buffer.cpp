#include "checks/pending/pending_buffer.h"

#include "checks/intervals/byte_counts.h"
#include "checks/memory/checksum.h"
#include "checks/pending/freed_sends.h"
#include "checks/reports/reporter.h"
#include "generated/catalogue.h"
#include "runtime/base/hash_tables.h"
#include "runtime/base/no_destructor.h"
#include "runtime/base/processor.h"
#include "runtime/datatypes/numbers.h"

namespace strictmpi::checks {

// A set of open buffers. The index knows a scattered buffer only by loose bounds, and each candidate has to be compared
// run by run. So where many such buffers are interleaved, the later ones have their bytes counted instead.
struct OpenBuffers {
  bool is_near(Interval run) const { return unlikely(!counted.empty()) || index.is_near(run); }

  IntervalIndex index;
  std::list<PendingBuffer*> counted;
  ByteCounts counts;
};

namespace {

constexpr int kMaxCandidates = 32;

// Buffers that are read and written are kept in separate sets, since any number of readers can share memory.
struct PendingBuffers : ConstructedAtLoad {
  OpenBuffers read;
  OpenBuffers written;
  OpenBuffers kept;
  HashSet<StackId> explained_sites;
};

OpenBuffers& open_buffers_for(PendingBuffer::Purpose purpose, Use use) {
  auto& pending_buffers = singleton<PendingBuffers>();
  if (purpose != PendingBuffer::Purpose::kTransfer) return pending_buffers.kept;
  return use == Use::kWrite ? pending_buffers.written : pending_buffers.read;
}

}  // namespace

PendingBuffer::PendingBuffer(const BufferUse& argument, Purpose purpose, const Call& call)
    : argument(argument),
      purpose(purpose),
      call(call),
      open_buffers_(open_buffers_for(purpose, argument.claimed)),
      whole_({first_byte_of(argument.buffer), argument.buffer.bytes()}, *this),
      frame_(first_byte_of(argument.buffer)),
      is_one_word_(argument.buffer.bytes() == sizeof(std::uint64_t) && argument.buffer.is_contiguous()),
      has_checksums_(purpose == Purpose::kTransfer && !argument.is_constant && may_take_checksums()) {
  if (!argument.buffer.is_contiguous()) find_parts();
  if (argument.is_constant && may_take_checksums()) checksum_ = checksum();
  if (frame_.is_on_stack() && purpose == Purpose::kTransfer) scope_ = ScopeGuard(whole_.interval.begin, argument.name);
}

void PendingBuffer::find_parts() {
  extras_ = std::make_unique<Extras>();
  for_each_interval_with_gaps(
      argument.buffer, [this](const StridedInterval& interval) { extras_->parts.emplace_back(interval, *this); });
}

bool PendingBuffer::may_overlap_another() const {
  const auto& pending_buffers = singleton<PendingBuffers>();
  const Interval run{whole_.interval.begin, whole_.interval.begin + whole_.interval.width};
  return !is_one_run() || pending_buffers.written.is_near(run) ||
         (argument.claimed == Use::kWrite && pending_buffers.read.is_near(run));
}

void PendingBuffer::open() {
  if (unlikely(std::exchange(is_open_, true))) return;
  takes_checksums_ = has_checksums_;
  unlikely(extras_) || unlikely(is_instrumented) ? open_with_extras() : open_buffers_.index.insert(whole_);
}

bool PendingBuffer::is_scattered_among_many() {
  const StridedInterval& bounds = entries().front().interval;
  if (entries().size() > 1 || bounds.width * bounds.runs <= argument.buffer.bytes()) return false;
  if (open_buffers_.index.size() < kMaxCandidates) return false;
  int candidates = 0;
  open_buffers_.index.search(bounds, [&](IntervalIndex::Node& /*node*/) { return ++candidates == kMaxCandidates; });
  return candidates == kMaxCandidates;
}

void PendingBuffer::open_with_extras() {
  if (is_scattered_among_many()) {
    open_buffers_.counts.add(argument.buffer);
    extras_->counted = open_buffers_.counted.insert(open_buffers_.counted.end(), this);
  } else {
    for (Entry& entry : entries()) open_buffers_.index.insert(entry);
  }
  if (!is_instrumented || purpose != Purpose::kTransfer) return;
  if (!extras_) extras_ = std::make_unique<Extras>();
  extras_->mark.emplace(argument.buffer, argument.claimed == Use::kWrite ? Mark::kWritten : Mark::kRead);
}

void PendingBuffer::close() {
  if (unlikely(!std::exchange(is_open_, false))) return;
  stop_checksums();
  unlikely(extras_) ? close_with_extras() : open_buffers_.index.erase(whole_);
}

void PendingBuffer::close_with_extras() {
  if (const auto position = std::exchange(extras_->counted, std::nullopt)) {
    open_buffers_.counts.remove(argument.buffer);
    open_buffers_.counted.erase(*position);
  } else {
    for (Entry& entry : entries()) open_buffers_.index.erase(entry);
  }
  extras_->mark.reset();
}

// A single word is its own checksum.
std::uint64_t PendingBuffer::checksum() const {
  if (unlikely(!is_one_word_)) return checksum_of_data();
  const BufferAccessScope moving(call);
  return load<std::uint64_t>(pointer_to(whole_.interval.begin));
}

std::uint64_t PendingBuffer::checksum_of_data() const {
  const BufferAccessScope moving(call);
  const StridedInterval& run = whole_.interval;
  if (!is_one_run()) return checksum_of(argument.buffer);
  if (run.width == sizeof(std::uint32_t)) return load<std::uint32_t>(pointer_to(run.begin));
  return checksum_of_bytes({run.begin, run.begin + run.width});
}

// A buffer that extends beyond its memory is pending only in part.
bool PendingBuffer::begins_with(const std::byte* start, Count bytes) const {
  return is_one_run() && whole_.interval.begin == address_of(start) && whole_.interval.width >= bytes;
}

void PendingBuffer::take_checksum_and_copy(std::byte* to, Bytes data) {
  const Count bytes = std::ssize(data);
  if (takes_checksums_ && begins_with(data.data(), bytes) && whole_.interval.width == bytes) {
    checksum_ = checksum_and_copy({whole_.interval.begin, whole_.interval.begin + bytes}, to);
  } else {
    take_checksum();
    copy_between_cores(to, data.data(), bytes);
  }
}

void PendingBuffer::verify_checksum_and_overwrite(std::byte* to, Bytes data) {
  if (checksum_ && begins_with(to, std::ssize(data))) {
    const Interval memory{whole_.interval.begin, whole_.interval.begin + whole_.interval.width};
    if (checksum_and_overwrite(memory, data) != *checksum_) report_change(false);
  } else {
    verify_checksum(false);
    copy_between_cores(to, data.data(), data.size());
  }
  forget_checksum();
}

void PendingBuffer::take_checksum() {
  if (likely(takes_checksums_)) checksum_ = checksum();
}

void PendingBuffer::stop_checksums() {
  takes_checksums_ = false;
  if (likely(!argument.is_constant)) forget_checksum();
}

void PendingBuffer::verify_checksum(bool shows_completing_call) {
  if (likely(checksum_) && unlikely(checksum() != *checksum_)) report_change(shows_completing_call);
}

void PendingBuffer::report_change(bool shows_completing_call) {
  if (singleton<PendingBuffers>().explained_sites.contains(call.site.stack)) return;
  stop_checksums();
  Problem problem = problem::BufferModified{.parameter = argument.name.text(), .function = call.site.function->name};
  problem.show(role::kStarted, call);
  if (shows_completing_call) problem.show(role::kCompleting, current_call());
  report(std::move(problem));
}

void PendingBuffer::mark_explained() {
  stop_checksums();
  singleton<PendingBuffers>().explained_sites.insert(call.site.stack);
}

const Problem* PendingBuffer::report_if_returned() {
  if (!scope_problem_ && frame_.has_returned()) report_out_of_scope(false);
  return scope_problem_.get();
}

void PendingBuffer::report_out_of_scope(bool has_frame) {
  std::string memory = has_frame ? phrase::local_of_ended_block() : phrase::local_of_returned_function();
  if (has_frame && scope_.is_of_copy()) memory = phrase::copy_for_ended_statement();
  Problem problem = problem::BufferOutOfScope{argument.name.text(), user_description(), memory};
  problem.show(role::kDefault, call);
  has_checksums_ = takes_checksums_ = false;
  checksum_.reset();
  scope_problem_ = std::make_unique<Problem>(problem);
  scope_problem_->is_reported = true;
  report(std::move(problem));
}

std::string PendingBuffer::user_description() const {
  const bool is_window = purpose == Purpose::kWindow || purpose == Purpose::kAttachment;
  return is_window ? phrase::a_window() : phrase::a_pending(call.site.function->name);
}

[[gnu::noinline]] PendingBuffer* search_for_pending_buffer(IntervalIndex& index, const Buffer& buffer) {
  PendingBuffer* found = nullptr;
  auto is_hit = [&](IntervalIndex::Node& node) {
    PendingBuffer* pending = static_cast<PendingBuffer::Entry&>(node).pending;
    if (shared_byte(buffer, pending->argument.buffer)) found = pending;
    return found != nullptr;
  };
  for_each_interval(buffer, [&](const StridedInterval& interval) {
    if (found == nullptr) index.search(interval, is_hit);
  });
  return found;
}

[[gnu::noinline]] static PendingBuffer* find_counted_buffer(const OpenBuffers& pending_buffers, const Buffer& buffer) {
  const bool are_counts_quicker =
      !buffer.is_contiguous() || buffer.bytes() / ByteCounts::kLineBytes < std::ssize(pending_buffers.counted);
  if (are_counts_quicker && !pending_buffers.counts.covers_any_of(buffer)) return nullptr;
  for (PendingBuffer* pending : pending_buffers.counted) {
    if (shared_byte(buffer, pending->argument.buffer)) return pending;
  }
  return nullptr;
}

static PendingBuffer* find_pending_buffer(OpenBuffers& pending_buffers, const Buffer& buffer) {
  if (PendingBuffer* counted = pending_buffers.counted.empty() ? nullptr : find_counted_buffer(pending_buffers, buffer))
    return counted;
  IntervalIndex& index = pending_buffers.index;
  if (index.empty() || (buffer.is_contiguous() && !index.may_overlap({first_byte_of(buffer), buffer.bytes()})))
    return nullptr;
  return search_for_pending_buffer(index, buffer);
}

PendingBuffer* conflicting_pending_buffer(const Buffer& buffer, Use use) {
  if (has_freed_send) drop_freed_send_after_input();
  auto& pending_buffers = singleton<PendingBuffers>();
  PendingBuffer* writer = find_pending_buffer(pending_buffers.written, buffer);
  return writer == nullptr && use == Use::kWrite ? find_pending_buffer(pending_buffers.read, buffer) : writer;
}

bool report_if_pending(Interval memory, absl::FunctionRef<ShownCall()> releasing_call) {
  const Buffer released = Buffer::of_bytes(pointer_to(memory.begin), memory.length());
  PendingBuffer* pending = conflicting_pending_buffer(released, Use::kWrite);
  if (pending == nullptr) pending = find_pending_buffer(singleton<PendingBuffers>().kept, released);
  if (pending == nullptr) return false;

  pending->mark_explained();
  Problem problem =
      pending->purpose == PendingBuffer::Purpose::kAttachment
          ? Problem(problem::WindowFreedAttached{})
          : problem::BufferFreedEarly{.parameter = pending->argument.name.text(), .user = pending->user_description()};
  problem.show(role::kFreed, releasing_call());
  problem.show(role::kInUse, pending->call);
  report(std::move(problem));
  return true;
}

}  // namespace strictmpi::checks
