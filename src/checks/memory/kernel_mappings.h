// Asks the kernel for the memory mappings of this process. Each function returns, in order of address, at least the
// mappings that cover the wanted addresses up to the first gap.
#pragma once

#include <optional>
#include <string>
#include <vector>

#include "runtime/errors/checked_arithmetic.h"

namespace strictmpi::checks {

struct KernelMapping {
  Interval memory;
  bool is_readable;
  bool is_writable;
  bool is_of_file;
  // The path of the mapped file, if other processes can map the same memory. Only read_mappings() fills this in.
  std::string shared_file = {};
};

// Uses the PROCMAP_QUERY ioctl, whose cost depends only on the mappings returned. Returns nullopt before Linux 6.11.
std::optional<std::vector<KernelMapping>> query_mappings(Interval wanted);
// Parses the maps file, which also costs time for all lower mappings. A new mapping has few below it, since the kernel
// maps downwards. Returns nullopt without /proc.
std::optional<std::vector<KernelMapping>> read_mappings(Interval wanted);

}  // namespace strictmpi::checks
