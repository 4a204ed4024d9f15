#include "runtime/p2p/buffered.h"

#include "generated/catalogue.h"
#include "runtime/job/options.h"
#include "runtime/job/session.h"
#include "runtime/p2p/send.h"
#include "runtime/progress/pacing.h"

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
    if (!carrier_ || carrier_->is_complete() || !is_complete()) return;
    reopen();
    carrier_->notify(*this);
    carrier_->cancel();
  }

 private:
  void begin() override {
    if (route_.rank == kProcNull) return complete();
    const Ref<AttachedBuffer> space = buffer_for(route_.comm);
    if (!space) refuse(problem::BsendNoBuffer{});
    if (space->is_automatic) keep_pace();
    space->reserve(data_.bytes());
    carrier_ = started(make_send_of_copy(SendMode::kStandard, data_, route_));
    space->add(carrier_, data_.bytes());
    if (space->is_automatic) leave_unattended(*carrier_);
    // Common MPIs send a small message at once, and so it takes no room.
    if (process_options().is_buffering_eager) carrier_->await();
    complete();
  }

  void child_completed(Request& carrier) override {
    outcome_ = carrier.inspect();
    complete();
  }

  const Buffer data_;
  const Route route_;
  Ref<Request> carrier_;
};

}  // namespace

[[gnu::noinline]] Ref<Request> make_buffered_send(Buffer data, const Route& route) {
  return make_ref<BufferedSend>(std::move(data), route);
}

}  // namespace strictmpi
