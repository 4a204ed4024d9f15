// The hosts of a job that a cluster's launcher has started, and the ranks on each.
#pragma once

#include <string>
#include <vector>

#include "runtime/base/rank_set.h"
#include "runtime/base/secret.h"

namespace strictmpi {

struct Host {
  std::string name;
  RankSet ranks;
  // The network address of the host's monitor.
  std::string address = {};
};

// The first host has rank 0.
struct Cluster {
  int size() const {
    int ranks = 0;
    for (const Host& host : hosts) ranks += host.ranks.size();
    return ranks;
  }

  Secret secret;
  std::vector<Host> hosts;
  int own_host = 0;
};

}  // namespace strictmpi
