#include "runtime/p2p/message.h"

#include "runtime/objects/handle_table.h"
#include "runtime/p2p/acknowledgements.h"
#include "runtime/p2p/queues.h"

namespace strictmpi {

Message::Message() : Object(kKind) {}

Message::Message(std::unique_ptr<UnexpectedMessage> unexpected, Comm& comm)
    : Object(kKind), unexpected(std::move(unexpected)), comm(comm) {}

Message::~Message() = default;

Message& message_no_proc() {
  return the_predefined<Message>();
}

std::vector<const UnexpectedMessage*> probed_messages(std::optional<SessionId> session) {
  std::vector<const UnexpectedMessage*> messages;
  for (const Object* object : handle_table(Kind::kMessage).objects()) {
    if (session && object->session != session) continue;
    if (const auto& unexpected = static_cast<const Message*>(object)->unexpected) messages.push_back(unexpected.get());
  }
  return messages;
}

STRICTMPI_RARE bool has_unreceived_message_before(const MatchKey& pattern, std::optional<std::uint32_t> number) {
  auto is_earlier_match = [&](const UnexpectedMessage* each) {
    if (each == nullptr || each->key.context != pattern.context || each->key.source != pattern.source) return false;
    const bool is_earlier = !number || static_cast<std::int32_t>(each->end->number - *number) < 0;
    return is_earlier && (pattern.tag == kAnyTag || each->key.tag == pattern.tag);
  };
  return is_earlier_match(static_cast<UnexpectedMessage*>(queues().unexpected.find(pattern))) ||
         std::ranges::any_of(probed_messages(), is_earlier_match);
}

void acknowledge_probed_messages(SessionId session) {
  for (const UnexpectedMessage* unexpected : probed_messages(session)) {
    reply(unexpected->sender, SendReply::Result::kReceived, {&unexpected->envelope.send, 1});
  }
}

}  // namespace strictmpi
