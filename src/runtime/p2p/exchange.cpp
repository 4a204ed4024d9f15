#include "runtime/p2p/exchange.h"

#include "runtime/p2p/receive.h"
#include "runtime/p2p/send.h"

namespace strictmpi {
namespace {

class Exchange : public Request {
 public:
  Exchange(Ref<Request> send, Ref<Request> receive)
      : Request(send->owner()), send_(std::move(send)), receive_(std::move(receive)) {
    can_be_repeated_ = send_->can_be_repeated();
  }

  // Buffering the send helps only once the receive is complete.
  void await() override {
    is_awaited_ = true;
    if (receive_->is_complete()) send_->await();
  }

  bool has_standard_send() const override { return true; }

  void list_edges(WaitForEdges& edges) const override {
    add_edges(*send_, edges);
    add_edges(*receive_, edges);
  }

  void cancel() override {
    send_->cancel();
    receive_->cancel();
  }

 private:
  void begin() override {
    running_ = 2;
    is_awaited_ = false;
    // The send goes first, since only it can fail to start.
    send_->start(this);
    receive_->start(this);
  }

  void child_completed(Request& /*child*/) override {
    if (--running_ > 0) return is_awaited_ ? send_->await() : void();
    outcome_ = receive_->inspect();
    complete();
  }

  const Ref<Request> send_;
  const Ref<Request> receive_;
  int running_ = 0;
  bool is_awaited_ = false;
};

}  // namespace

Ref<Request> make_exchange(const Buffer& outgoing, const Route& to, const Buffer& incoming, const Route& from) {
  return make_ref<Exchange>(make_send(SendMode::kStandard, outgoing, to), make_receive(incoming, from));
}

Ref<Request> make_replacing_exchange(const Buffer& buffer, const Route& to, const Route& from) {
  return make_ref<Exchange>(make_send_of_copy(SendMode::kStandard, buffer, to), make_receive(buffer, from));
}

}  // namespace strictmpi
