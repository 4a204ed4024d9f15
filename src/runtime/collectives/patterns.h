#pragma once

#include "runtime/collectives/schedule.h"

namespace strictmpi {

// The steps that several collectives are made of.

// Along a binomial tree.
void add_broadcast(Schedule& schedule, const Buffer& buffer, int root);

// `own` is left out where it is in place, and `all` matters only at the root.
void add_gather(Schedule& schedule, const Buffer& own, std::span<const Buffer> all, int root);
void add_scatter(Schedule& schedule, const Buffers& all, const Buffer& own, int root);

// A part to and from each other rank.
void add_exchange_with_others(Schedule& schedule, const Flow& sent, const Flow& received);

// Leaves the work to another rank, which sends the result back.
void add_delegation(Schedule& schedule, const Buffer& own, const Buffer& result, int rank);

// Sends and receives each part of the terms directly.
Ref<Schedule> direct_exchange(Terms terms);

}  // namespace strictmpi
