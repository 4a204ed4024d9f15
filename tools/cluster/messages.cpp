#include "cluster/messages.h"

#include "runtime/protocol/wire.h"

namespace strictmpi::cluster {
namespace message {

void serialize(auto& archive, RankState& value) {
  archive(value.rank, value.pid, value.phase, value.uses_world, value.has_exited, value.address);
}

void serialize(auto& archive, Update& value) {
  archive(value.changes, value.progress);
}

void serialize(auto& archive, FromRank& value) {
  archive(value.rank, value.monitor_message);
}

void serialize(auto& archive, ToRank& value) {
  archive(value.rank, value.monitor_message);
}

void serialize(auto& archive, Findings& value) {
  archive(value.report);
}

void serialize(auto& archive, Crashed& value) {
  archive(value.rank, value.crash_record);
}

void serialize(auto& archive, RankExit& value) {
  archive(value.rank, value.has_vanished, value.status, value.signal, value.has_unsent_records, value.time);
}

void serialize(auto& archive, Commands& value) {
  archive(value.rank, value.snapshot, value.must_end, value.loop_proof, value.freedom);
}

void serialize(auto& archive, Kill& value) {
  archive(value.rank);
}

void serialize(auto& archive, ReadStack& value) {
  archive(value.rank);
}

void serialize(auto& archive, RunningStack& value) {
  archive(value.rank, value.stack);
}

void serialize(auto& archive, Silent& value) {
  archive(value.hosts);
}

void serialize(auto& archive, Finish& value) {
  archive(value.status);
}

}  // namespace message

std::string encode_message(const Message& message) {
  return to_wire(message);
}

std::optional<Message> decode_message(std::string_view bytes) {
  return try_from_wire<Message>(bytes);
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
