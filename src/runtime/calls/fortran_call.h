#pragma once

// What the Fortran library, which calls the C entry points, tells them beyond their arguments.

#include <array>
#include <string_view>

#include "runtime/calls/array_descriptor.h"
#include "runtime/calls/unwinding.h"

namespace strictmpi {

class FortranCall {
 public:
  // A buffer has a descriptor, and a string, or each in an array of them, has a length.
  struct Argument {
    std::string_view parameter;
    const ArrayDescriptor* descriptor;
    Count length;
  };

  explicit FortranCall(EntryFrame frame) : frame(frame) {}

  void add(Argument argument) { arguments_[count_++] = argument; }

  // Empty if nothing was told of it.
  Argument argument(std::string_view parameter) const {
    for (const Argument& each : std::span(arguments_.data(), count_)) {
      if (each.parameter == parameter) return each;
    }
    return {};
  }

  const EntryFrame frame;

 private:
  // MPI_Compare_and_swap has the most.
  std::array<Argument, 3> arguments_;
  std::size_t count_ = 0;
};

}  // namespace strictmpi

// The next entry point that this thread enters is called for that Fortran call.
extern "C" [[gnu::visibility("default")]] void strictmpi_announce_fortran(const strictmpi::FortranCall* call);
