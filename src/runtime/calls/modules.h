// Maps addresses to the modules, meaning the program and its shared libraries, that contain them.
#pragma once

#include <optional>
#include <string>

#include "runtime/base/types.h"

namespace strictmpi {

struct PlaceInModule {
  // The path as the loader has it, or the absolute path for the program itself.
  const char* path;
  Address offset;
  // The bounds of the segment that contains the address, as offsets in the module.
  Address segment_begin = 0;
  Address segment_end = 0;
  // The build id is empty if the module was linked without one.
  Bytes build_id = {};
};

// Allocates nothing, so the crash handler can call it.
std::optional<PlaceInModule> find_module(Address address);

// Distinguishes builds that have had the same path: by the build id, or without one, by the file's size and
// modification time.
std::string version_of_module(Bytes build_id, const std::string& path);

struct ModuleFile {
  // The absolute path, or empty for an address in no module.
  std::string path;
  std::string version = {};
};

// An address that can still be reported after its module has been unloaded or rebuilt, or the working directory has
// changed.
struct PinnedAddress {
  // The ModuleFile is never freed.
  const ModuleFile* module;
  Address offset;

  friend bool operator==(PinnedAddress, PinnedAddress) = default;

  template <class Hash>
  friend Hash AbslHashValue(Hash hash, PinnedAddress address) {  // NOLINT(readability-identifier-naming): Abseil's hook
    return Hash::combine(std::move(hash), address.module, address.offset);
  }
};

PinnedAddress pin(Address address);

bool is_in_c_library(Address address);
bool is_in_program(Address address);
// Returns false for an address in the program, in the C library, or in most other libraries that it has started with.
bool can_be_unloaded(Address address);

}  // namespace strictmpi
