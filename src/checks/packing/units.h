// With --pedantic, checks that a packing unit is packed and unpacked by one sequence of related calls, and with the
// communicator that carries it.
#pragma once

#include "runtime/communicators/comm.h"
#include "runtime/datatypes/buffer.h"

namespace strictmpi::checks {

// The arguments of a call that packs or unpacks, and the positions that it goes from and to.
struct PackingStep {
  Address packed;
  Count size;
  Interval positions;
  const Comm& comm;
};

// These two do nothing without --pedantic.
void packs_in_sequence(const PackingStep& step);
void unpacks_in_sequence(const PackingStep& step);

void sent_as_packed(const Buffer& sent, const Comm& comm);
void forget_packing_positions(Interval released);

}  // namespace strictmpi::checks
