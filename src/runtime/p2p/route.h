// The addressing of a send or a receive: its communicator, the rank at the other end, its tag and its channel. The
// channel keeps the library's own messages from matching the program's.
#pragma once

#include "runtime/communicators/comm.h"

namespace strictmpi {

struct Route {
  Comm& comm;
  int rank;
  int tag;
  Channel channel = Channel::kProgram;

  // The series keeps apart partitioned operations that have all else in common.
  std::uint32_t series = 0;

  Context context() const {
    return comm.context_of(channel) ^ Context { series } << 32;
  }
  Peer peer() const { return comm.reached_on(channel)[rank]; }
  int own_rank() const { return is_programs(channel) ? comm.rank() : comm.whole_rank(); }
};

}  // namespace strictmpi
