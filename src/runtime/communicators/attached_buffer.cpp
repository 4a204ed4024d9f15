#include "runtime/communicators/attached_buffer.h"

#include "runtime/base/no_destructor.h"

namespace strictmpi {
namespace {

class BufferFlush : public Request {
 public:
  BufferFlush(std::vector<Ref<Request>> sends, ErrorTarget* owner) : Request(owner), sends_(std::move(sends)) {}

  void await() override {
    for (const Ref<Request>& send : sends_) send->await();
  }

  bool has_standard_send() const override { return true; }

  void list_edges(WaitForEdges& edges) const override {
    for (const Ref<Request>& send : sends_) add_edges(*send, edges);
  }

 private:
  void begin() override {
    for (const Ref<Request>& send : sends_) {
      send->take_dependencies(dependencies_);
      if (send->is_complete()) continue;
      send->notify(*this);
      ++running_;
    }
    if (running_ == 0) complete();
  }

  void child_completed(Request& /*child*/) override {
    if (--running_ == 0) complete();
  }

  std::vector<Ref<Request>> sends_;
  std::size_t running_ = 0;
};

}  // namespace

void AttachedBuffer::add(Ref<Request> send) {
  if (sends_.size() >= next_pruning_) {
    std::erase_if(sends_, [](const Ref<Request>& each) { return each->is_complete(); });
    next_pruning_ = 2 * sends_.size() + 16;
  }
  sends_.push_back(std::move(send));
}

Ref<AttachedBuffer>& process_buffer() {
  return singleton<Ref<AttachedBuffer>>();
}

Ref<Request> make_buffer_flush(const Ref<AttachedBuffer>& buffer, ErrorTarget* owner) {
  if (buffer) buffer->room.vacate_all();
  return make_ref<BufferFlush>(buffer ? buffer->sends() : std::vector<Ref<Request>>(), owner);
}

Ref<AttachedBuffer> detach_buffer(Ref<AttachedBuffer>& place) {
  Ref<AttachedBuffer> buffer = std::exchange(place, nullptr);
  run(make_buffer_flush(buffer, nullptr));
  return buffer;
}

}  // namespace strictmpi
