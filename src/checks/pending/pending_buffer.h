// Tracks the memory that MPI goes on using after a call has returned. Open buffers are indexed by address, so that
// conflicting calls, instrumented accesses and frees can find them. A checksum detects other modifications, and a
// FrameGuard detects a stack buffer that has gone out of scope.
#pragma once

#include <absl/functional/function_ref.h>

#include <list>

#include "checks/intervals/footprint.h"
#include "checks/memory/shadow.h"
#include "checks/memory/stack_frames.h"
#include "checks/placement/placement.h"
#include "checks/variables/scope_guard.h"
#include "runtime/base/pooled.h"
#include "runtime/protocol/interval_index.h"
#include "runtime/requests/watcher.h"

namespace strictmpi::checks {

// A buffer argument that has been validated.
struct BufferUse {
  BufferUse(const Buffer& buffer, Use use, Name name, Placement placement = {})
      : buffer(buffer), use(use), claimed(use), name(name), placement(std::move(placement)) {}

  Buffer buffer;
  Use use;
  // The use that decides which others conflict. With --pedantic, a pending write to a file tolerates no reader.
  Use claimed;
  // The call reads the data, and --uninitialized is on.
  bool must_be_set = false;
  // The data may not change between the starts of a persistent request either.
  bool is_constant = false;
  Name name;
  Placement placement;
};

struct OpenBuffers;

// Memory that the library uses for longer than one call. The buffer is pending between open() and close().
class PendingBuffer : public Pooled {
 public:
  enum class Purpose {
    // The program must not write to the buffer. If the library writes to it, the program must not read it either.
    kTransfer,
    // For the remaining purposes, the memory only has to stay allocated.
    kPartitions,
    kWindow,
    kAttachment,
  };

  // `call` is the call that passed the buffer, and must outlive this object.
  PendingBuffer(const BufferUse& argument, Purpose purpose, const Call& call);
  PendingBuffer(const PendingBuffer&) = delete;
  ~PendingBuffer() { close(); }

  // A quick, conservative test. If the result is false, conflicting_pending_buffer() would find nothing for this
  // buffer.
  bool may_overlap_another() const;
  void open();
  void close();

  void take_checksum();
  void forget_checksum() { checksum_ = kNoChecksum; }
  // Reports a change since the checksum was taken. For a receive buffer, the call that notices the change depends on
  // timing, and so must not be shown.
  void verify_checksum(bool shows_completing_call);
  // See Watcher::copy_staged().
  void take_checksum_and_copy(std::byte* to, Bytes data);
  void verify_checksum_and_overwrite(std::byte* to, Bytes data);
  // Notes that a finding already explains any change to the buffers of this call site, so checksums do not report it
  // again.
  STRICTMPI_RARE void mark_explained();

  bool is_on_stack() const { return frame_.is_on_stack(); }
  // If the buffer's stack frame has returned, returns the problem, and reports it the first time. Otherwise returns
  // null.
  const Problem* report_if_out_of_scope() { return unlikely(frame_.is_on_stack()) ? report_if_returned() : nullptr; }
  // The same for the end of the buffer's block or statement, which only the call that completes it can be asked about.
  void report_if_scope_has_ended() {
    if (unlikely(frame_.is_on_stack()) && !report_if_out_of_scope() && scope_.has_ended(whole_.interval.begin))
      report_out_of_scope(true);
  }

  // Returns text such as "a pending MPI_Isend".
  STRICTMPI_RARE std::string user_description() const;

  const BufferUse argument;
  const Purpose purpose;
  const Call& call;
  // The next buffer of the same operation.
  PendingBuffer* next = nullptr;

 private:
  friend PendingBuffer* search_for_pending_buffer(IntervalIndex& index, const Buffer& buffer);

  // Unlike reset(), assigning this constant needs no branch.
  static constexpr std::optional<std::uint64_t> kNoChecksum{};

  struct Entry : IntervalIndex::Node {
    Entry(const StridedInterval& interval, PendingBuffer& pending) : Node(interval), pending(&pending) {}

    PendingBuffer* pending;
  };

  // State that most pending buffers do without, and that is allocated on demand.
  struct Extras {
    // The index entries of a buffer with gaps, which replace `whole_`.
    std::vector<Entry> parts;
    std::optional<ShadowMark> mark;
    // The position in OpenBuffers::counted, while the buffer's bytes are counted instead of its parts being indexed.
    std::optional<std::list<PendingBuffer*>::iterator> counted;
  };

  bool is_one_run() const { return likely(!extras_) || extras_->parts.empty(); }
  std::span<Entry> entries() { return is_one_run() ? std::span(&whole_, 1) : std::span(extras_->parts); }
  [[gnu::noinline]] void find_parts();
  bool is_scattered_among_many();
  [[gnu::noinline]] void open_with_extras();
  [[gnu::noinline]] void close_with_extras();
  std::uint64_t checksum() const;
  [[gnu::noinline]] std::uint64_t checksum_of_data() const;
  bool begins_with(const std::byte* start, Count bytes) const;
  STRICTMPI_RARE void report_change(bool shows_completing_call);
  [[gnu::noinline]] const Problem* report_if_returned();
  STRICTMPI_RARE void report_out_of_scope(bool has_frame);
  // Stops the checksums until the buffer is next opened.
  void stop_checksums();

  OpenBuffers& open_buffers_;
  Entry whole_;
  std::unique_ptr<Extras> extras_;
  FrameGuard frame_;
  ScopeGuard scope_;
  std::optional<std::uint64_t> checksum_;
  // Set once the buffer has been reported as out of scope.
  std::unique_ptr<Problem> scope_problem_;
  const bool is_one_word_;
  bool is_open_ = false;
  // Whether each run takes checksums of its own, and whether the current one still does.
  bool has_checksums_;
  bool takes_checksums_ = false;
};

// Returns the open buffer of a transfer that forbids this use of `buffer`, or null if there is none.
PendingBuffer* conflicting_pending_buffer(const Buffer& buffer, Use use);

// Called when the memory is about to be freed or unmapped. Reports a pending buffer in it, and returns whether there is
// one.
bool report_if_pending(Interval memory, absl::FunctionRef<ShownCall()> releasing_call);

}  // namespace strictmpi::checks
