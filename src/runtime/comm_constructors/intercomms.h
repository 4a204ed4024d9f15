// The constructors of intercommunicators, and MPI_Intercomm_merge. Usually the two groups' leaders exchange
// descriptions of their groups, and each broadcasts the result to its own group. Spawning and ports use the same steps.
#pragma once

#include "runtime/communicators/comm.h"

namespace strictmpi {

// What one group of a new intercommunicator sends to the other: its members, and the context that it proposes.
struct GroupDescription {
  static GroupDescription of(const Members& group) { return {fresh_context(), group}; }
  static GroupDescription from_bytes(std::string_view bytes);
  std::string bytes() const;

  Context proposal;
  Members group;
};

// Makes the intercommunicator locally, once this process has both groups' descriptions. Refuses groups that overlap.
Ref<Comm> make_intercomm(const GroupDescription& own, const GroupDescription& other, Errhandler& errhandler,
                         const Hints& hints = {});

// The description that a group's leader has sent to the other leader, and the one that it has received.
struct Negotiation {
  GroupDescription own;
  GroupDescription other;
};

// Runs `negotiate` at the leader alone, and makes the intercommunicator on all ranks of `local`. If `negotiate` is
// refused, the call is refused on all ranks.
Ref<Comm> intercomm_through_leader(Comm& local, int leader, const std::function<Negotiation()>& negotiate);

// `bridge` and `remote_leader` matter only at the leader.
Ref<Comm> intercomm_create(Comm& local, int leader, Comm& bridge, int remote_leader, int tag);

struct GroupWithLeader {
  Members members;
  int leader;
};

// `remote` matters only at the local leader.
Ref<Comm> intercomm_create_from_groups(const GroupWithLeader& local, GroupWithLeader remote, std::string_view tag,
                                       const Hints& hints, Errhandler& errhandler);
Ref<Comm> intercomm_merge(Comm& inter, bool is_high);

}  // namespace strictmpi
