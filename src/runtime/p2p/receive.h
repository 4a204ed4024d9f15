#pragma once

#include <memory>
#include <optional>

#include "runtime/datatypes/buffer.h"
#include "runtime/p2p/route.h"
#include "runtime/requests/request.h"

namespace strictmpi {

struct Arrival;

// A message that a matched probe has taken. The one without an arrival is MPI_MESSAGE_NO_PROC.
class Message : public Object {
 public:
  static constexpr Kind kKind = Kind::kMessage;

  Message();
  Message(std::unique_ptr<Arrival> arrival, Comm& comm);
  ~Message() override;

  std::unique_ptr<Arrival> arrival;
  const Ref<Comm> comm;
};

Message& message_from_nobody();

Ref<Request> make_receive(const Buffer& buffer, const Route& route);
// Uses up the message and the program's handle to it.
Ref<Request> make_matched_receive(const Buffer& buffer, Message& message);

struct Probe {
  Status status;
  // Only from a matched probe.
  Ref<Message> message = nullptr;
};

enum class Probing { kLook, kTake };

Probe probe(const Route& route, Probing probing);
std::optional<Probe> try_probe(const Route& route, Probing probing);

// Whether a matched message still needs its sender.
bool is_receiving_data();
// For finalizing: tells the senders of the messages that matched probes have taken that those were matched.
void settle_probed_messages(SessionId session);

}  // namespace strictmpi
