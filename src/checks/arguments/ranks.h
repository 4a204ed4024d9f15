// Validates ranks, roots, tags, colors and groups. Each validator returns the valid value or refuses the call.
#pragma once

#include <array>
#include <span>

#include "checks/common/name.h"
#include "runtime/communicators/comm.h"
#include "runtime/windows/window.h"

namespace strictmpi::checks {

// Converts a rank or tag back to the ABI's value, so that a finding shows the number that the program passed.
struct Spelling {
  int (*rank)(int);
  int (*tag)(int);
};
inline Spelling spelling{[](int rank) { return rank; }, [](int tag) { return tag; }};

// The communicator, group or window that a rank is relative to.
struct RankOwner {
  RankOwner(const Comm& comm) : object(comm), members(comm.peers()), is_remote(comm.is_inter()) {}
  RankOwner(const Object& object, const Members& members) : object(object), members(members) {}
  RankOwner(const Group& group) : object(group), members(group.members) {}
  RankOwner(const Window& window) : object(window), members(window.comm->members()) {}

  const Object& object;
  const Members& members;
  bool is_remote = false;
};

int root(int rank, const RankOwner& owner, Name name);
int rank(int rank, const RankOwner& owner, Name name);
Ranks ranks(Ranks ranks, const RankOwner& owner, Name name);
int rank_or_proc_null(int rank, const RankOwner& owner, Name name);
int source(int rank, const RankOwner& owner, Name name);

inline bool is_peer(int rank, const Comm& comm) {
  return rank >= 0 && rank < comm.peer_count();
}
inline int rank_or_proc_null(int rank, const Comm& comm, Name name) {
  return is_peer(rank, comm) ? rank : rank_or_proc_null(rank, RankOwner(comm), name);
}
inline int rank_or_proc_null(int rank, const Window& window, Name name) {
  return rank >= 0 && rank < window.size() ? rank : rank_or_proc_null(rank, RankOwner(window), name);
}
inline int source(int rank, const Comm& comm, Name name) {
  return is_peer(rank, comm) ? rank : source(rank, RankOwner(comm), name);
}

Ranks ranks_or_proc_null(Ranks ranks, const RankOwner& owner, Name name);
Ranks distinct_ranks(Ranks ranks, const RankOwner& owner, Name name);
// Returns the ranks that (first, last, stride) triplets stand for.
Ranks rank_ranges(std::span<const int[3]> ranges, const RankOwner& owner, Name name);
const Members& subset(const Group& group, const RankOwner& owner, Name name);
const Members& subset(const Group& group, const Comm& comm, Name name);

void includes_caller(const Group& group, Name name);

[[noreturn]] STRICTMPI_RARE void refuse_tag(int value, bool may_be_any, Name name);

inline int tag(int value, Name name) {
  if (value < 0 || value > kTagUpperBound) refuse_tag(value, false, name);
  return value;
}

inline int tag_or_any(int value, Name name) {
  if ((value < 0 || value > kTagUpperBound) && value != kAnyTag) refuse_tag(value, true, name);
  return value;
}

int color(int value, Name name);

}  // namespace strictmpi::checks
