// Keeps the library's descriptors from taking the number of a standard stream that is closed. Whatever the program
// printed would otherwise go to our file.
#pragma once

#include <fcntl.h>

#include <array>

#include "runtime/base/descriptor.h"

namespace strictmpi {

// While an instance exists, /dev/null is open in the place of each closed standard stream.
class StandardStreamsReserved {
 public:
  StandardStreamsReserved() {
    for (const int stream : {STDIN_FILENO, STDOUT_FILENO, STDERR_FILENO}) {
      if (fcntl(stream, F_GETFD) < 0) placeholders_[stream] = Descriptor(open("/dev/null", O_RDWR));
    }
  }

 private:
  std::array<Descriptor, 3> placeholders_;
};

}  // namespace strictmpi
