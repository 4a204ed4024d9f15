#pragma once

#include <optional>
#include <string>

#include "runtime/base/types.h"

namespace strictmpi {

struct PlaceInModule {
  // As the loader has it, or for the program, whole.
  const char* path;
  Address offset;
  // The offsets of the segment that it is in.
  Address segment_begin = 0;
  Address segment_end = 0;
};

// It allocates nothing, so the handler of a crash can call it.
std::optional<PlaceInModule> find_module(Address address);

// An address that can still be told after its module has been unloaded, or the working directory has changed.
struct PinnedAddress {
  // Its whole path, or empty.
  const std::string* module;
  Address offset;

  friend bool operator==(PinnedAddress, PinnedAddress) = default;

  template <class Hash>
  friend Hash AbslHashValue(Hash hash, PinnedAddress address) {  // NOLINT(readability-identifier-naming): Abseil's hook
    return Hash::combine(std::move(hash), address.module, address.offset);
  }
};

PinnedAddress pin(Address address);

// False for the program and the C library.
bool can_be_unloaded(Address address);

}  // namespace strictmpi
