// The collectives of an intercommunicator. A root argument is kRoot, kProcNull or a rank of the remote group. Data that
// a whole group needs, or that is reduced, passes through the group's leader, its first rank, and along a tree within
// the group. A part that only one rank needs goes to that rank directly.
#pragma once

#include "runtime/collectives/reductions.h"

namespace strictmpi {

namespace inter {

// Describes a flow to or from every rank of the remote group.
Flow by_rank(const Buffers& buffers, const Comm& comm);

Ref<Schedule> broadcast(const Buffer& buffer, int root, Comm& comm);
Ref<Schedule> from_root(Flow roots_flow, const Buffer& own, int root, Comm& comm);
Ref<Schedule> to_root(const Buffer& own, Flow roots_flow, int root, Comm& comm);
Ref<Schedule> exchange(Flow sent, const Buffers& received, Comm& comm);
Ref<Schedule> allgather(const Buffer& own, const Buffers& all, Comm& comm);

Ref<Schedule> reduce(const Buffer& input, const Buffer& output, int root, const Reduction& reduction);
// Each rank gets its share of the remote group's result, or all of it if there are no `counts`.
Ref<Schedule> reduce_and_share(const Buffer& input, const Buffer& output, const Counts& counts,
                               const Reduction& reduction);

}  // namespace inter

}  // namespace strictmpi
