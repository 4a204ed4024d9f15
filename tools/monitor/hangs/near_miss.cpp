#include "monitor/hangs/near_miss.h"

#include <algorithm>

#include "generated/catalogue.h"

namespace strictmpi::monitor {
namespace {

// The fields are ordered by how likely a mistake in them is, the likeliest first.
enum EnvelopeField { kTag, kCommunicator, kSource, kDestination, kEnvelopeFields };

std::string describe(EnvelopeField field, int sender, const protocol::PendingMessage& message,
                     const protocol::WaitForEdge& wait_edge) {
  switch (field) {
    case kTag:
      return phrase::pending_with_tag(message.tag, sender);
    case kCommunicator:
      if (message.context >> kChannelBits == wait_edge.context >> kChannelBits)
        return phrase::pending_in_other_form(sender);
      return phrase::pending_on_other_communicator(sender);
    case kSource:
      return phrase::pending_from(sender);
    default:
      return phrase::pending_elsewhere(sender, message.destination);
  }
}

std::optional<NearMiss> find_other_collective(const WaitStates& wait_states, int absent,
                                              const protocol::WaitForEdge& wait_edge) {
  auto is_elsewhere = [&](const protocol::WaitForEdge& other) {
    return other.kind == EdgeKind::kCollective && other.context != wait_edge.context;
  };
  const protocol::WaitState& wait_state = wait_states.at(absent);
  if (wait_state.is_finalizing) return std::nullopt;
  for (const protocol::Wait& wait : wait_state.waits) {
    for (const std::vector<protocol::WaitForEdge>& wait_edges : wait.alternatives) {
      if (std::ranges::any_of(wait_edges, is_elsewhere)) return NearMiss{phrase::in_other_collective(absent)};
    }
  }
  return std::nullopt;
}

std::optional<NearMiss> find_pending_message(const WaitStates& wait_states, int rank,
                                             const protocol::WaitForEdge& wait_edge) {
  std::optional<NearMiss> nearest;
  EnvelopeField best = kEnvelopeFields;
  for (const auto& [sender, wait_state] : wait_states) {
    for (const protocol::PendingMessage& message : wait_state.messages) {
      const std::array<bool, kEnvelopeFields> differs = {
          wait_edge.tag != kAnyTag && wait_edge.tag != message.tag, wait_edge.context != message.context,
          !wait_edge.ranks.contains(sender), message.destination != rank};
      const auto field = static_cast<EnvelopeField>(std::ranges::find(differs, true) - differs.begin());
      if (std::ranges::count(differs, true) != 1 || field >= best) continue;
      best = field;
      nearest = {describe(field, sender, message, wait_edge), message.sent};
    }
  }
  return nearest;
}

}  // namespace

std::optional<NearMiss> find_near_miss(const WaitStates& wait_states, int rank, const protocol::WaitForEdge& wait_edge,
                                       const RankSet& awaited) {
  if (wait_edge.kind == EdgeKind::kCollective) return find_other_collective(wait_states, awaited.lowest(), wait_edge);
  if (wait_edge.kind == EdgeKind::kMessage) return find_pending_message(wait_states, rank, wait_edge);
  return std::nullopt;
}

}  // namespace strictmpi::monitor
