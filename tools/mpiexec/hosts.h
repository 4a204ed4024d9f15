#pragma once

#include <string>
#include <vector>

// The hosts that a job is asked to run on. All functions throw UsageError.
namespace strictmpi::mpiexec {

struct HostEntry {
  std::string name;
  // Zero if none are given.
  int slots = 0;

  friend bool operator==(const HostEntry&, const HostEntry&) = default;
};

using Hosts = std::vector<HostEntry>;

// "a:2,b"
Hosts parse_host_list(const std::string& list);
// A host on each line, as "a", "a:2" or "a slots=2".
Hosts read_host_file(const std::string& path);

bool is_this_host(const HostEntry& host);

// Fills each host's slots in turn, and starts again if ranks are left. `per_host`, unless zero, replaces the slots.
// Each host that gets ranks is then listed once, with as many slots.
Hosts place_ranks(const Hosts& hosts, int ranks, int per_host);

}  // namespace strictmpi::mpiexec
