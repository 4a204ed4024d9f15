// The collectives that only move data. Each function returns an inactive request. The plain, v and w forms differ only
// in how their Buffers were described.
#pragma once

#include <vector>

#include "runtime/collectives/schedule.h"

namespace strictmpi {

Ref<Schedule> barrier(Comm& comm);
// See CollectiveArguments::description.
Ref<Schedule> broadcast(const Buffer& buffer, int root, Comm& comm,
                        std::shared_ptr<const std::string> description = nullptr);
Ref<Schedule> gather(const Buffer& own, const Buffers& all, int root, Comm& comm);
Ref<Schedule> scatter(const Buffers& all, const Buffer& own, int root, Comm& comm);
Ref<Schedule> allgather(const Buffer& own, const Buffers& all, Comm& comm);
Ref<Schedule> alltoall(const Buffers& outgoing, const Buffers& incoming, Comm& comm);

// The remaining functions are for the library's own use, in calls that have further collective arguments to compare.
// Each treats both groups of an intercommunicator as one.

Ref<Schedule> barrier_on(CollectiveArguments arguments);
Ref<Schedule> broadcast_from_first(const Buffer& buffer, CollectiveArguments arguments);
Ref<Schedule> allgather_on(const Buffer& own, const Buffers& all, CollectiveArguments arguments);

// Repeats a barrier until it succeeds, for a closing call such as MPI_Finalize. A rank that is in another collective
// gets an error from that one, and may still make the closing call later.
void barrier_until_all_agree(Comm& comm);

// A blocking allgather of plain structs.
template <class T>
std::vector<T> allgather_values(const T& own, CollectiveArguments arguments) {
  std::vector<T> values(arguments.size());
  Buffers all;
  for (const T& value : values) all.by_rank.push_back(Buffer::of_object(value));
  run(allgather_on(Buffer::of_object(own), all, std::move(arguments))).throw_if_failed();
  return values;
}

}  // namespace strictmpi
