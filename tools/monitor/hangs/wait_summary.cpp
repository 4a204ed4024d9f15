#include "monitor/hangs/wait_summary.h"

#include <absl/strings/str_cat.h>

#include <algorithm>

#include "generated/catalogue.h"
#include "monitor/hangs/near_miss.h"

namespace strictmpi::monitor {
namespace {

constexpr std::size_t kMostNotesOfAPlace = 4;
constexpr int kMostEdgesOfAWait = 32;

std::string describe(const protocol::WaitForEdge& wait_edge, const RankSet& awaited) {
  switch (wait_edge.kind) {
    case EdgeKind::kMessage:
      return phrase::awaits_message(
          wait_edge.tag == kAnyTag ? phrase::any_tag() : phrase::tag(wait_edge.tag),
          wait_edge.ranks.size() > 1 ? phrase::any_of(wait_edge.ranks) : wait_edge.ranks.text());
    case EdgeKind::kReceive:
    case EdgeKind::kReceiveOrBuffer:
      return phrase::awaits_receive(awaited, wait_edge.tag);
    case EdgeKind::kCollective:
      return phrase::awaits_same_call(awaited);
    case EdgeKind::kSameCall:
      return wait_edge.tag == kAnyTag ? phrase::awaits_matching_call(awaited)
                                      : phrase::awaits_same_tag(awaited, wait_edge.tag);
    case EdgeKind::kPost:
      return phrase::awaits_call(awaited, "MPI_Win_post");
    case EdgeKind::kComplete:
      return phrase::awaits_call(awaited, "MPI_Win_complete");
    case EdgeKind::kSharedLock:
    case EdgeKind::kExclusiveLock:
      return phrase::awaits_lock(wait_edge.ranks, awaited);
    case EdgeKind::kOwnPartition:
      return phrase::awaits_partition(wait_edge.tag);
    case EdgeKind::kRemoteAccess:
      return phrase::awaits_access();
    case EdgeKind::kOwnThread:
      break;
  }
  return phrase::awaits_own_thread();
}

}  // namespace

std::size_t WaitSummary::place_of(const Location& location, bool is_related) {
  SourceLocation symbolized = symbolizer_.symbolize(location);
  const auto [position, is_new] = index_by_key_.try_emplace(reports::place_key(symbolized), places_.size());
  if (is_new) places_.push_back({std::move(symbolized), is_related});
  SourceLocation& shown = places_[position->second].location;
  if (location.ranks.lowest() < shown.ranks.lowest()) shown.call = location.call;
  shown.ranks.add(location.ranks);
  return position->second;
}

void WaitSummary::add(const Location& location) {
  place_of(location, false);
}

void WaitSummary::add_related(const Location& location) {
  if (!location.call.empty()) place_of(location, true);
}

void WaitSummary::add_edge(std::size_t place, int rank, const protocol::WaitForEdge& wait_edge,
                           const RankSet& awaited) {
  const std::optional<NearMiss> near_miss = find_near_miss(wait_states_, rank, wait_edge, awaited);
  const std::string text = describe(wait_edge, awaited) + (near_miss ? near_miss->description : "");
  std::vector<Note>& notes = places_[place].notes;
  auto note = std::ranges::find(notes, text, &Note::text);
  if (note == notes.end()) note = notes.insert(note, {text, {}, near_miss.has_value()});
  note->ranks.add(rank);

  add_related(wait_edge.started);
  if (near_miss) add_related(near_miss->sent);
  if (wait_edge.kind != EdgeKind::kSharedLock && wait_edge.kind != EdgeKind::kExclusiveLock) return;
  for (const int holder : awaited.list()) {
    for (const protocol::HeldLocks& held : wait_states_.at(holder).locks) {
      if (held.window == wait_edge.context) add_related(held.taken);
    }
  }
}

void WaitSummary::add_waits(int rank, const Awaited& awaited) {
  const protocol::WaitState& wait_state = wait_states_.at(rank);
  for (const protocol::Wait& wait : wait_state.waits) {
    const std::size_t place = place_of(wait.call, false);
    // A rank in MPI_Finalize waits for all the others, which needs no note.
    if (wait_state.is_finalizing) continue;
    int mentioned = 0;
    for (const std::vector<protocol::WaitForEdge>& alternative : wait.alternatives) {
      for (const protocol::WaitForEdge& wait_edge : alternative) {
        const RankSet ranks = awaited(rank, wait_edge);
        if (!ranks.empty() && mentioned++ < kMostEdgesOfAWait) add_edge(place, rank, wait_edge, ranks);
      }
    }
  }
}

// Whether a near miss's send is already shown as a wait, since the sender often waits in that send or for it.
bool WaitSummary::repeats_a_wait(const Place& related) const {
  if (related.location.role != role::kSent) return false;
  return std::ranges::any_of(std::array{role::kDefault, role::kStarted}, [&](const char* role) {
    SourceLocation as_wait = related.location;
    as_wait.role = role;
    const auto wait = index_by_key_.find(reports::place_key(as_wait));
    if (wait == index_by_key_.end()) return false;
    as_wait.ranks.add(places_[wait->second].location.ranks);
    return as_wait.ranks == places_[wait->second].location.ranks;
  });
}

SourceLocation WaitSummary::with_notes(Place place) {
  std::stable_partition(place.notes.begin(), place.notes.end(), std::mem_fn(&Note::has_near_miss));
  const std::size_t shown = std::min(place.notes.size(), kMostNotesOfAPlace);
  for (const Note& note : std::span(place.notes).first(shown)) {
    place.location.notes.push_back(absl::StrCat(note.ranks.text(), ": ", note.text));
  }
  if (shown < place.notes.size()) place.location.notes.push_back(phrase::more_waits(place.notes.size() - shown));
  return std::move(place.location);
}

std::vector<SourceLocation> WaitSummary::locations() const {
  std::vector<SourceLocation> locations;
  for (const Place& place : places_) {
    if (!place.is_related) locations.push_back(with_notes(place));
  }
  for (const Place& place : places_) {
    if (place.is_related && !repeats_a_wait(place)) locations.push_back(place.location);
  }
  return locations;
}

}  // namespace strictmpi::monitor
