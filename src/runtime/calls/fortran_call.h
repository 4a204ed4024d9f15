#pragma once

// What the Fortran library, which calls the C entry points, tells them beyond their arguments.

#include <array>
#include <string_view>

#include "runtime/calls/array_descriptor.h"
#include "runtime/calls/unwinding.h"

namespace strictmpi {

class FortranCall {
 public:
  struct Argument {
    std::string_view parameter;
    // For a buffer in mpi_f08.
    const ArrayDescriptor* descriptor = nullptr;
    // Of a string, or of each in an array of them.
    Count length = 0;
    // For an integer of an address's size that no interface has vouched for.
    Address wide_integer = 0;
  };

  FortranCall(EntryFrame frame, int expected_arguments) : frame(frame), expected_arguments(expected_arguments) {}

  void add(Argument argument) { arguments_.at(count_++) = argument; }

  std::span<const Argument> arguments() const { return {arguments_.data(), count_}; }

  // Empty if nothing was told of it.
  Argument argument(std::string_view parameter) const {
    for (const Argument& each : arguments()) {
      if (each.parameter == parameter) return each;
    }
    return {};
  }

  const EntryFrame frame;
  // With ierror. It is zero if that is optional or absent.
  const int expected_arguments;
  // Set by the checks. What stands in its place is then not written through.
  mutable bool lacks_ierror = false;

 private:
  // No function has more.
  std::array<Argument, 3> arguments_;
  std::size_t count_ = 0;
};

}  // namespace strictmpi

// The next entry point that this thread enters is called for that Fortran call.
extern "C" [[gnu::visibility("default")]] void strictmpi_announce_fortran(const strictmpi::FortranCall* call);
