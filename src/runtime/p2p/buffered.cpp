#include "runtime/p2p/buffered.h"

#include "generated/catalogue.h"
#include "runtime/communicators/session.h"
#include "runtime/config/options.h"
#include "runtime/p2p/held_send.h"
#include "runtime/p2p/send.h"
#include "runtime/progress/flow_control.h"

namespace strictmpi {
namespace {

const Ref<AttachedBuffer>& buffer_for(const Comm& comm) {
  if (comm.attached_buffer) return comm.attached_buffer;
  const Session* session = find_session(comm.session);
  return session != nullptr && session->attached_buffer ? session->attached_buffer : process_buffer();
}

class BufferedSend : public Request {
 public:
  BufferedSend(Buffer data, const Route& route) : Request(&route.comm), data_(std::move(data)), route_(route) {}

  void cancel() override {
    if (space_) space_->room.vacate(reception_);
    if (!standard_send_ || standard_send_->is_complete() || !is_complete()) return;
    reopen();
    standard_send_->notify(*this);
    standard_send_->cancel();
  }

 private:
  void begin() override {
    outcome_.status.subject = Status::kSend;
    if (route_.rank == kProcNull) return complete();
    space_ = buffer_for(route_.comm);
    if (!space_) refuse(problem::BsendNoBuffer{});
    if (!space_->is_automatic) space_->room.check_room_for(data_.bytes());
    // Common MPIs send an eager message at once, so that it takes no room in the buffer.
    const bool leaves_at_once = process_options().is_buffering_eager && data_.bytes() <= HeldSend::kCommonEagerLimit;
    reception_ = space_->is_automatic || leaves_at_once ? ClockEpoch() : space_->room.occupy(data_.bytes());

    const bool is_unbounded = space_->is_automatic || space_->room.is_exceeded();
    if (is_unbounded) apply_flow_control();
    standard_send_ = started(make_send_of_copy(SendMode::kStandard, data_, route_, reception_));
    space_->add(standard_send_);
    if (is_unbounded) charge_flow_control(*standard_send_);
    if (leaves_at_once) standard_send_->await();
    complete();
  }

  void child_completed(Request& standard_send) override {
    outcome_ = standard_send.inspect();
    complete();
  }

  const Buffer data_;
  const Route route_;
  Ref<AttachedBuffer> space_;
  ClockEpoch reception_;
  Ref<Request> standard_send_;
};

}  // namespace

[[gnu::noinline]] Ref<Request> make_buffered_send(Buffer data, const Route& route) {
  return make_ref<BufferedSend>(std::move(data), route);
}

}  // namespace strictmpi
