// Tracks the buffers of a nonblocking or persistent operation through the events of its request, and reports buffers
// that overlap another operation's, are modified, or go out of scope while the operation is pending.
#pragma once

#include "checks/pending/pending_buffer_list.h"
#include "runtime/p2p/partitioned.h"

namespace strictmpi::checks {

// Reports a pending buffer that conflicts with the given use by the current call. Returns whether there is such a
// buffer.
bool report_if_in_use(const BufferUse& use, const Call& made = kUnknownCall);

// The buffers of one request, which are pending from each start until the program learns of the completion.
class PendingOperation : public Watcher, public Pooled {
 public:
  // `call` is the call that creates the operation, and must outlive this object.
  PendingOperation(std::span<const BufferUse> uses, PendingBuffer::Purpose purpose, const Call& call);

  STRICTMPI_HOT ~PendingOperation() override = default;

  bool is_pending() const { return is_pending_; }

  // Whether the operation is pending, only reads its buffers, and was started by the call before the current one.
  bool is_send_of_previous_call() const;
  // Reports buffers that have changed or gone out of scope, although no call completes the operation.
  void verify_without_completion();
  // Drops the buffers. The operation must never be started again.
  void stop_tracking();
  // Makes the given partitions of a partitioned send pending. The program may still write to partitions that it has not
  // marked as ready.
  void track_partitions(const Counts& partitions, Count of);

  // Stands for all events from starting() to the completion, of an operation that has needed no request.
  void copied_at_once();

  // A second call before the completion does nothing.
  void starting() final;
  const Problem* data_arriving(Count bytes, bool is_staged) final;
  void copy_staged(std::byte* to, Bytes data) final;
  void data_paused() final;
  void started() final;
  void collected() final;
  void abandoned() final;

 private:
  STRICTMPI_RARE void track_what_fits(const BufferUse& use, PendingBuffer::Purpose purpose);
  bool is_restarted() const { return &ActiveCall::current->function() != call_.site.function; }
  bool has_nothing_to_check_at_start();
  void check_and_start();
  bool check_at_start(const PendingBuffer& pending) const;
  void check_restart();
  void note_start();
  const Problem* find_refusal(Count bytes);
  void check_at_completion(PendingBuffer& pending) const;
  STRICTMPI_RARE void warn_of_shortage() const;

  const Call& call_;
  // The value of CallHistory::calls() at the latest start.
  std::uint64_t started_in_ = 0;
  PendingBufferList buffers_;
  // Set for a receive whose buffer extends beyond its memory. The size of the message decides what is reported.
  Ref<Shortage> shortage_;
  // The reason why the data may not be written.
  const Problem* refusal_ = nullptr;
  // The buffers after the first are partitions, which are tracked only until the current start completes.
  bool has_partitions_ = false;
  // There is one buffer, which has no finding and need not be checked for unset data.
  bool has_plain_buffer_;
  // A buffer is too small or on a stack, so that the data may have to be refused.
  bool may_refuse_data_ = false;
  bool is_pending_ = false;
  bool has_data_ = false;
  // A send has had its checksum taken by copy_staged().
  bool has_copied_out_ = false;
  bool is_being_written_ = false;
};

void track_partitions(const Partitioned& send, const Counts& partitions);

}  // namespace strictmpi::checks
