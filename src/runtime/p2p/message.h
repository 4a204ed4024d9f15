// Messages that have arrived and have no receive yet, as the program and the checks see them.
#pragma once

#include <memory>
#include <optional>
#include <vector>

#include "runtime/communicators/comm.h"
#include "runtime/p2p/matching.h"

namespace strictmpi {

struct UnexpectedMessage;

// An MPI_Message, which holds the unexpected message that a matched probe has taken. MPI_MESSAGE_NO_PROC holds none.
class Message : public Object {
 public:
  static constexpr Kind kKind = Kind::kMessage;

  Message();
  Message(std::unique_ptr<UnexpectedMessage> unexpected, Comm& comm);
  ~Message() override;

  std::unique_ptr<UnexpectedMessage> unexpected;
  const Ref<Comm> comm;
};

// Returns MPI_MESSAGE_NO_PROC.
Message& message_no_proc();

// Returns the messages that matched probes have taken but no receive has, in one session or in all.
std::vector<const UnexpectedMessage*> probed_messages(std::optional<SessionId> session = std::nullopt);
// Acknowledges those messages, so that their senders see them as matched. Finalization calls this function.
void acknowledge_probed_messages(SessionId session);

// Returns whether a message that has no receive yet matches `pattern`, whose source is no wildcard, and was sent before
// the message with that number. The number is nullopt for a message that has only just arrived.
bool has_unreceived_message_before(const MatchKey& pattern, std::optional<std::uint32_t> number);

}  // namespace strictmpi
