#pragma once

#include <absl/functional/function_ref.h>

#include "checks/instrumented/shadow.h"
#include "checks/memory/footprint.h"
#include "checks/memory/patch_index.h"
#include "checks/memory/placement.h"
#include "checks/memory/stack_frames.h"
#include "runtime/base/pooled.h"

namespace strictmpi::checks {

// A buffer argument that has been validated.
struct BufferUse {
  BufferUse(const Buffer& buffer, Use use, Name name, Placement placement = {})
      : buffer(buffer), use(use), name(name), placement(std::move(placement)) {}

  Buffer buffer;
  Use use;
  Name name;
  Placement placement;
};

// Memory that the program has lent to the library for longer than a call.
class Loan : public Pooled {
 public:
  enum class Purpose {
    // The program must not write it, or if the library does, touch it at all.
    kTransfer,
    // For these it only has to stay.
    kPartitions,
    kWindow,
    kAttachment,
  };

  // It is made in that call, which has to outlast it.
  Loan(const BufferUse& lent, Purpose purpose, const Call& call);
  Loan(const Loan&) = delete;
  ~Loan() { close(); }

  // A quick test. If it is false, there is no conflicting_loan() for its buffer.
  bool may_meet_another() const;
  void open();
  void close();

  void take_checksum();
  void forget_checksum() { checksum_.reset(); }
  // Reports a change since the checksum was taken.
  void verify_checksum();
  // A finding has explained any change to the buffers of this call site.
  STRICTMPI_RARE void excuse();

  // Reports it once, and returns that problem.
  std::shared_ptr<Problem> report_if_out_of_scope() {
    return is_scope_told_ || frame_.has_returned() ? report_out_of_scope() : nullptr;
  }

  // "a pending MPI_Isend"
  STRICTMPI_RARE std::string borrower() const;

  const BufferUse lent;
  const Purpose purpose;
  const Call& call;
  // The next of the same operation.
  Loan* next = nullptr;

 private:
  friend Loan* search_for_loan(PatchIndex& index, const Buffer& buffer);

  struct Entry : PatchIndex::Node {
    Entry(const Patch& patch, Loan& loan) : Node(patch), loan(&loan) {}

    Loan* loan;
  };

  // What most loans do without.
  struct Extras {
    // A buffer with gaps is indexed by these.
    std::vector<Entry> parts;
    std::optional<ShadowMark> mark;
  };

  bool is_one_run() const { return !extras_ || extras_->parts.empty(); }
  std::span<Entry> entries() { return is_one_run() ? std::span(&whole_, 1) : std::span(extras_->parts); }
  [[gnu::noinline]] void find_parts();
  [[gnu::noinline]] void open_with_extras();
  [[gnu::noinline]] void close_with_extras();
  std::uint64_t checksum() const;
  STRICTMPI_RARE void report_change();
  STRICTMPI_RARE std::shared_ptr<Problem> report_out_of_scope();

  PatchIndex& index_;
  Entry whole_;
  std::unique_ptr<Extras> extras_;
  FrameGuard frame_;
  std::optional<std::uint64_t> checksum_;
  bool is_summed_whole_ = false;
  bool is_open_ = false;
  bool is_excused_ = false;
  bool is_scope_told_ = false;
};

// An open loan for a transfer that forbids this use of the buffer. Null if there is none.
Loan* conflicting_loan(const Buffer& buffer, Use use);

// The memory is about to go. Returns whether any loan needs it.
bool report_if_lent(Interval memory, absl::FunctionRef<Witness()> releasing_call);

}  // namespace strictmpi::checks
