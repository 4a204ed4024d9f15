// A pipe whose ends are owned descriptors, and are closed on exec.
#pragma once

#include <fcntl.h>

#include "runtime/base/descriptor.h"

namespace strictmpi::mpiexec {

struct Pipe {
  static Pipe open() {
    int ends[2];
    or_throw(pipe2(ends, O_CLOEXEC), "cannot make a pipe");
    return {Descriptor(ends[0]), Descriptor(ends[1])};
  }

  Descriptor reader;
  Descriptor writer;
};

inline void make_nonblocking(const Descriptor& descriptor) {
  fcntl(descriptor.get(), F_SETFL, O_NONBLOCK);
}

}  // namespace strictmpi::mpiexec
