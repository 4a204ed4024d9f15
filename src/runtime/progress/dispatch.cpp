#include "runtime/collectives/protocol.h"
#include "runtime/ordering/carriage.h"
#include "runtime/p2p/protocol.h"
#include "runtime/processes/protocol.h"
#include "runtime/progress/introductions.h"
#include "runtime/progress/letters.h"
#include "runtime/progress/packet.h"
#include "runtime/windows/protocol.h"

namespace strictmpi {
namespace {

template <class Header>
[[gnu::noinline]] void deliver(const Packet& packet) {
  on_packet(packet.sender(), packet.header<Header>(), packet.data_after<Header>());
}

}  // namespace

[[gnu::noinline]] void dispatch(const Packet& packet) {
  switch (packet.type()) {
    case PacketType::kSmallMessage:
      return deliver<SmallMessage>(packet);
    case PacketType::kLargeMessage:
      return deliver<LargeMessage>(packet);
    case PacketType::kSendReply:
      return deliver<SendReply>(packet);
    case PacketType::kPull:
      return deliver<Pull>(packet);
    case PacketType::kData:
      return deliver<Data>(packet);
    case PacketType::kCancel:
      return deliver<Cancel>(packet);
    case PacketType::kInquiry:
      return deliver<Inquiry>(packet);
    case PacketType::kAnswer:
      return deliver<Answer>(packet);
    case PacketType::kBallot:
      return deliver<Ballot>(packet);
    case PacketType::kTestimony:
      return deliver<Testimony>(packet);
    case PacketType::kRuling:
      return deliver<Ruling>(packet);
    case PacketType::kLetterPart:
      return deliver<LetterPart>(packet);
    case PacketType::kAccess:
      return deliver<AccessFragment>(packet);
    case PacketType::kAccessReply:
      return deliver<AccessReply>(packet);
    case PacketType::kDirectAccess:
      return deliver<DirectAccess>(packet);
    case PacketType::kDirectReply:
      return deliver<DirectReply>(packet);
    case PacketType::kWindowSignal:
      return deliver<WindowSignal>(packet);
    case PacketType::kKnock:
      return deliver<Knock>(packet);
    case PacketType::kWelcome:
      return deliver<Welcome>(packet);
    case PacketType::kClockAhead:
      return deliver<ClockAhead>(packet);
    case PacketType::kIntroduction:
      return deliver<SiteIntroduction>(packet);
  }
}

}  // namespace strictmpi
