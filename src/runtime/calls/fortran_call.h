// What the Fortran library passes to the C entry points besides their arguments: the program's frame, array descriptors
// and the lengths of strings.
#pragma once

#include <array>
#include <string_view>

#include "runtime/calls/array_descriptor.h"
#include "runtime/calls/unwinding.h"

namespace strictmpi {

class FortranCall {
 public:
  struct Argument {
    std::string_view parameter;
    // The descriptor of a buffer in mpi_f08.
    const ArrayDescriptor* descriptor = nullptr;
    // The length of a string, or of each string in an array.
    Count length = 0;
    // Where an integer lies that must be address-sized, if no explicit interface has checked its kind.
    Address wide_integer = 0;
  };

  FortranCall(EntryFrame frame, int expected_arguments) : frame(frame), expected_arguments(expected_arguments) {}

  void add(Argument argument) { arguments_.at(count_++) = argument; }

  std::span<const Argument> arguments() const { return {arguments_.data(), count_}; }

  // Returns an empty Argument if none was added for the parameter.
  Argument argument(std::string_view parameter) const {
    for (const Argument& each : arguments()) {
      if (each.parameter == parameter) return each;
    }
    return {};
  }

  const EntryFrame frame;
  // The number of arguments including ierror, or zero if ierror is optional or absent.
  const int expected_arguments;
  // The checks set this flag if the caller has omitted ierror. Whatever lies in its place is then not written through.
  mutable bool lacks_ierror = false;

 private:
  // No function needs more than three entries.
  std::array<Argument, 3> arguments_;
  std::size_t count_ = 0;
};

}  // namespace strictmpi

// Announces that the next C entry point which this thread enters is called on behalf of `call`. Returns the previous
// announcement, if any.
// Sets MPI_F_STATUS_IGNORE, MPI_F_STATUSES_IGNORE, MPI_F08_STATUS_IGNORE and MPI_F08_STATUSES_IGNORE, in this order.
extern "C" [[gnu::visibility("default")]] void strictmpi_set_ignored_statuses(const std::array<void*, 4>& addresses);

extern "C" [[gnu::visibility("default")]] const strictmpi::FortranCall* strictmpi_announce_fortran(
    const strictmpi::FortranCall* call);
