#pragma once

#include <string>
#include <vector>

#include "runtime/base/rank_set.h"
#include "runtime/network/secret.h"

namespace strictmpi {

struct Host {
  std::string name;
  RankSet ranks;
  // That of its monitor on the network.
  std::string address = {};
};

// Where a launcher has placed a job. The first host has rank 0.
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
