// Parses the lists and files of hosts that a job is asked to run on, and places ranks on those hosts. The parsing
// functions throw UsageError.
#pragma once

#include <string>
#include <vector>

namespace strictmpi::mpiexec {

struct HostEntry {
  std::string name;
  // Zero if no number of slots was given.
  int slots = 0;

  friend bool operator==(const HostEntry&, const HostEntry&) = default;
};

using Hosts = std::vector<HostEntry>;

// Parses a list such as "a:2,b".
Hosts parse_host_list(const std::string& list);
// Reads a file with a host on each line, as "a", "a:2" or "a slots=2".
Hosts read_host_file(const std::string& path);

bool is_this_host(const HostEntry& host);

// Fills each host's slots in turn, and starts again if ranks are left. `per_host`, unless zero, replaces the slots.
// Each host that gets ranks is then listed once, with as many slots.
Hosts place_ranks(const Hosts& hosts, int ranks, int per_host);

}  // namespace strictmpi::mpiexec
