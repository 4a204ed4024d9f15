// The collectives of an intercommunicator. A root argument is kRoot, kProcNull or a rank of the remote group. Data that
// a whole group needs, or that is reduced, passes through the group's leader, its first rank, and along a tree within
// the group. Parts that only one rank needs take a tree if they are small (relays.h).
#pragma once

#include "runtime/collectives/reductions.h"

namespace strictmpi {

namespace inter {

// The algorithms of an all-to-all are those of an intracommunicator.
CollectiveArguments arguments_of_alltoall(const Buffers& outgoing, const Buffers& incoming, Comm& comm);

Ref<Schedule> broadcast(const Buffer& buffer, int root, Comm& comm);
Ref<Schedule> gather(const Buffer& own, const Buffers& all, int root, Comm& comm);
Ref<Schedule> scatter(const Buffers& all, const Buffer& own, int root, Comm& comm);
Ref<Schedule> allgather(const Buffer& own, const Buffers& all, Comm& comm);

Ref<Schedule> reduce(const Buffer& input, const Buffer& output, int root, const Reduction& reduction);
Ref<Schedule> allreduce(const Buffer& input, const Buffer& output, const Reduction& reduction);
// `shares` is the input, divided as this group is to share the remote group's result.
Ref<Schedule> reduce_scatter(const Buffer& input, const Buffers& shares, const Buffer& own_share,
                             const Reduction& reduction);

}  // namespace inter

}  // namespace strictmpi
