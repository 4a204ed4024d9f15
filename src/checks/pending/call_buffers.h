// Connects the validation of buffer arguments to the tracking of pending buffers. Validators add a call's buffers to
// its CallBuffers, and the form of the call (blocking, nonblocking, persistent or RMA) decides how long they are
// tracked.
#pragma once

#include <array>
#include "checks/common/pedantic.h"
#include "checks/common/user_operation.h"
#include "checks/memory/heap.h"
#include "checks/pending/memory_kinds.h"
#include "checks/pending/pending_buffer.h"
#include "runtime/requests/request.h"
#include "runtime/windows/access.h"
#include "runtime/windows/window.h"

namespace strictmpi::checks {

// The buffer arguments of the current call.
class CallBuffers {
 public:
  // Abseil's own destructor is never inlined.
  ~CallBuffers() { uses_.clear(); }

  void add(const Buffer& buffer, Use use, Name name, Placement placement = {}) {
    has_shortage_ |= static_cast<bool>(placement.shortage);
    uses_.emplace_back(buffer, use, name, std::move(placement));
    if (reports_unset_data) note_whether_read(uses_.back());
    if (is_pedantic) claim_if_written_to_file(uses_.back());
  }
  // Adds an array of counts or displacements, which a nonblocking or persistent collective goes on using.
  template <class T>
  void add_array(const T* array, Count length, Name name) {
    add_constant(Buffer::of_bytes(array, length * Count{sizeof(T)}), name);
  }

  // An array of counts or displacements, which the call's output may not overlap.
  struct ArrayArgument {
    const void* data;
    Count bytes;
    const char* parameter;
  };
  template <class T>
  void note_array(const T* array, Count length, const char* parameter) {
    arrays_.at(array_count_++) = {array, length * Count{sizeof(T)}, parameter};
  }
  std::span<const ArrayArgument> arrays() const { return {arrays_.data(), array_count_}; }
  void note_in_place() { has_in_place_ = true; }

  std::span<BufferUse> uses() { return uses_; }
  std::span<const BufferUse> uses() const { return uses_; }
  bool have_finding() const;

  // Checks the buffers of a call that uses them immediately, without a request.
  void use_now() const;
  // Runs the request of a blocking call.
  Outcome run(const Ref<Request>& request) const;
  Ref<Request> track_until_complete(Ref<Request> request,
                                    PendingBuffer::Purpose purpose = PendingBuffer::Purpose::kTransfer) const;
  // Starts an inactive request that an earlier call with the same buffers has had tracked.
  void start_again(Request& request) const {
    may_communicate(request.owner());
    request.start();
  }
  // Starts an RMA operation. The buffers stay pending until the request completes, or until a synchronization call
  // completes the accesses to `rank`.
  Ref<Request> start_access(Ref<Request> request, const Window& window, int rank) const;
  // The same for a put or get, whose request is made only if the access is not small. A plan passes `last_watcher`,
  // which is used again once its access is complete.
  void start_transfer(const RemoteBuffer& target, absl::FunctionRef<Ref<Request>()> make_request,
                      Ref<Watcher>* last_watcher = nullptr) const;

 private:
  void may_communicate(const ErrorTarget* owner) const {
    if (unlikely(is_pedantic) || unlikely(running_user_operation) || unlikely(may_assert_memory_kinds))
      check_communication(owner);
  }
  [[gnu::noinline]] void check_communication(const ErrorTarget* owner) const;
  void note_whether_read(BufferUse& use) const;
  STRICTMPI_RARE static void claim_if_written_to_file(BufferUse& use);
  STRICTMPI_RARE Outcome run_on_forked_thread(const Ref<Request>& request) const;
  void add_constant(const Buffer& buffer, Name name);

  absl::InlinedVector<BufferUse, 2> uses_;
  // Only the first `array_count_` elements are set.
  std::array<ArrayArgument, 4> arrays_;
  std::uint8_t array_count_ = 0;
  bool has_in_place_ = false;
  bool has_shortage_ = false;
};

}  // namespace strictmpi::checks
