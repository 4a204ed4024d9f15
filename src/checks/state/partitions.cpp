#include "checks/state/partitions.h"

#include <algorithm>
#include <numeric>

#include "checks/arguments/values.h"
#include "checks/reports/reporter.h"
#include "generated/catalogue.h"
#include "runtime/state/monitor_link.h"

namespace strictmpi::checks {

Partitioned& partitioned(Request& request, Partitioned::Side side, Name name) {
  auto* found = dynamic_cast<Partitioned*>(&request);
  if (found != nullptr && found->side() == side) return *found;
  const char* maker = side == Partitioned::Side::kSend ? "MPI_Psend_init" : "MPI_Precv_init";
  refuse(problem::PartitionWrongRequest{name.text(), maker, request.made()});
}

void not_at_bottom(const Buffer& buffer) {
  if (buffer.address == 0 && buffer.bytes() > 0) report(problem::PartitionBottom{});
}

void some_partitions(Count partitions, Name name) {
  if (partitions == 0) report(problem::ArgumentNotPositive{ErrorClass::kArg, name.text(), partitions});
}

void await_partner(Partitioned::Side side, const Route& route) {
  if (route.rank == kProcNull || !is_in_own_job(route.peer())) return;
  notify_monitor(protocol::PartitionedInit{route.comm.context, side == Partitioned::Side::kSend,
                                           static_cast<int>(route.peer().index), route.tag,
                                           locate(current_call(), role::kDefault)});
}

void can_mark(const Partitioned& send, const Counts& partitions) {
  if (!send.is_active()) refuse(problem::PartitionInactive{send.made()});
  for (const Count partition : partitions) {
    if (const Site first = send.marked_at(partition); first.function != nullptr)
      refuse(problem::PartitionMarkedTwice{partition, first});
  }
  Counts sorted = partitions;
  std::ranges::sort(sorted);
  if (const auto twin = std::ranges::adjacent_find(sorted); twin != sorted.end())
    refuse(problem::PartitionMarkedTwice{*twin, {}});
}

Counts partitions(Counts values, const Partitioned& request, Name name) {
  for (Count index = 0; index < std::ssize(values); ++index) {
    in_range(values[index], 0, request.partitions() - 1, name[index], ErrorClass::kArg);
  }
  return values;
}

Counts partition_range(Count lowest, Count highest) {
  in_range(lowest, 0, highest, "partition_low", ErrorClass::kArg);
  Counts partitions(highest - lowest + 1);
  std::iota(partitions.begin(), partitions.end(), lowest);
  return partitions;
}

}  // namespace strictmpi::checks
