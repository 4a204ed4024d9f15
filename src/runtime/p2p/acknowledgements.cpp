#include "runtime/p2p/acknowledgements.h"

#include "runtime/base/no_destructor.h"
#include "runtime/p2p/queues.h"
#include "runtime/progress/clock_piggybacking.h"
#include "runtime/progress/engine.h"

namespace strictmpi {
namespace {

struct Acknowledgements : ConstructedAtLoad {
  // A full batch is sent during the round, so that the sender can handle it while further messages are matched.
  std::array<Cookie, 12> sends;
  std::size_t size = 0;
  // All the messages of a batch have these two in common.
  Peer sender;
  VectorClock releases;
};

}  // namespace

[[gnu::noinline]] STRICTMPI_HOT void reply(Peer sender, SendReply::Result result, std::span<const Cookie> sends,
                                           const VectorClock& releases) {
  piggyback_releases(sender, releases);
  engine().outbox().send(sender, SendReply{result}, std::ssize(std::as_bytes(sends)),
                         [&](std::byte* to) { std::memcpy(to, sends.data(), sends.size_bytes()); });
}

void acknowledge(Peer sender, Cookie send, const VectorClock& releases) {
  auto& batch = singleton<Acknowledgements>();
  if (unlikely(sender != batch.sender) || unlikely(!releases.is_copy_of(batch.releases))) {
    send_acknowledgements();
    batch.sender = sender;
    batch.releases = releases;
  }
  if (unlikely(batch.size == batch.sends.size())) send_acknowledgements();
  batch.sends[batch.size++] = send;
  // No further message can be matched now, and looking for one would cost the sender a cache miss's time.
  if (unlikely(queues().posted.empty())) send_acknowledgements();
}

void send_acknowledgements() {
  auto& batch = singleton<Acknowledgements>();
  if (batch.size == 0) return;
  reply(batch.sender, SendReply::Result::kReceived, std::span(batch.sends).first(batch.size), batch.releases);
  batch.size = 0;
}

}  // namespace strictmpi
