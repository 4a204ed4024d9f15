#include "cluster/messages.h"

#include "runtime/job/wire.h"

namespace strictmpi::cluster {
namespace message {

NLOHMANN_DEFINE_TYPE_NON_INTRUSIVE(RankState, rank, pid, phase, uses_world, has_exited, address)
NLOHMANN_DEFINE_TYPE_NON_INTRUSIVE(Update, changes, progress)
NLOHMANN_DEFINE_TYPE_NON_INTRUSIVE(FromRank, rank, notice)
NLOHMANN_DEFINE_TYPE_NON_INTRUSIVE(ToRank, rank, notice)
NLOHMANN_DEFINE_TYPE_NON_INTRUSIVE(Findings, report)
NLOHMANN_DEFINE_TYPE_NON_INTRUSIVE(Crashed, rank, remains)
NLOHMANN_DEFINE_TYPE_NON_INTRUSIVE(Left, rank, has_vanished, status, signal, time)
NLOHMANN_DEFINE_TYPE_NON_INTRUSIVE(Order, rank, survey, release, must_end)
NLOHMANN_DEFINE_TYPE_NON_INTRUSIVE(Kill, rank)
NLOHMANN_DEFINE_TYPE_NON_INTRUSIVE(ReadStack, rank)
NLOHMANN_DEFINE_TYPE_NON_INTRUSIVE(RunningStack, rank, stack)
NLOHMANN_DEFINE_TYPE_NON_INTRUSIVE(Silent, hosts)
NLOHMANN_DEFINE_TYPE_NON_INTRUSIVE(Finish, status)

}  // namespace message

std::string encode_message(const Message& message) {
  return variant_to_wire(message);
}

std::optional<Message> decode_message(std::string_view bytes) {
  return variant_from_wire<Message>(bytes);
}

message::RankState state_of(int rank, const RankSlot& slot) {
  return {rank, slot.pid, slot.phase, slot.uses_world, slot.has_exited, std::string(slot.address.get())};
}

void copy_state(const message::RankState& state, RankSlot& slot) {
  slot.pid = state.pid;
  slot.phase = state.phase;
  slot.uses_world = state.uses_world;
  slot.has_exited = state.has_exited;
  if (slot.address.get().empty()) slot.address.set(state.address);
}

}  // namespace strictmpi::cluster
