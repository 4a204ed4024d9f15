// The collectives that reduce. Each function returns an inactive request. Operands are combined in rank order, so
// operations need not commute; only a large allreduce with a predefined operation takes another order (halving.h).
// Every rank of an allreduce gets the same bits. Where `input` is in place, the data is taken from `output`.
#pragma once

#include "runtime/collectives/schedule.h"

namespace strictmpi {

struct Reduction {
  Op& op;
  Datatype& type;
  Comm& comm;
};

Ref<Schedule> reduce(const Buffer& input, const Buffer& output, int root, const Reduction& reduction);
Ref<Schedule> allreduce(const Buffer& input, const Buffer& output, const Reduction& reduction);
// With MPI_IN_PLACE, `output` holds the input for all ranks.
Ref<Schedule> reduce_scatter(const Buffer& input, const Buffer& output, const Counts& counts,
                             const Reduction& reduction);
Ref<Schedule> reduce_scatter_block(const Buffer& input, const Buffer& output, Count count, const Reduction& reduction);
Ref<Schedule> scan(const Buffer& input, const Buffer& output, const Reduction& reduction);
Ref<Schedule> exscan(const Buffer& input, const Buffer& output, const Reduction& reduction);

}  // namespace strictmpi
