// The communication patterns that several collectives are made of. Each add_ function appends this rank's steps to a
// schedule.
#pragma once

#include "runtime/collectives/schedule.h"

namespace strictmpi {

// Broadcasts along a binomial tree over `ranks`, which hold this rank and the root.
void add_tree_broadcast(Schedule& schedule, const Buffer& buffer, RankRange ranks, int root);
// Broadcasts to all ranks: along a tree, or straight from the root where ranks may leave early.
void add_broadcast(Schedule& schedule, const Buffer& buffer, int root);

// Reduces along a binomial tree over `ranks`, which hold this rank. Returns the buffer in which the first of them will
// have the result, which is `workspace` if that is given and the rank has children.
Buffer add_reduce_to_first(Schedule& schedule, const Buffer& own, RankRange ranks, const Buffer* workspace = nullptr);

// `own` is left out where it is in place, and `all` matters only at the root.
void add_gather(Schedule& schedule, const Buffer& own, std::span<const Buffer> all, int root);
void add_scatter(Schedule& schedule, const Buffers& all, const Buffer& own, int root);

// Sends a part to each other rank, and receives one from each.
void add_exchange_with_others(Schedule& schedule, const Flow& sent, const Flow& received);

// Leaves the work to another rank, which sends the result back.
void add_delegation(Schedule& schedule, const Buffer& own, const Buffer& result, int rank);

// Sends and receives each part of the arguments directly.
void add_direct_exchange(Schedule& schedule);

}  // namespace strictmpi
