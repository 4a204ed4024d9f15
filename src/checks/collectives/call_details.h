// The mismatch details of a collective call. When the fingerprints of a consistency round do not add up to zero, each
// rank serializes its arguments and sends them to one rank, which compares them exactly.
#pragma once

#include <map>

#include "checks/signatures/signature.h"
#include "runtime/collectives/arguments.h"

namespace strictmpi::checks {

// One rank's CollectiveArguments and call, in a form that is meaningful in another process.
struct CallDetails {
  struct Amount {
    Pattern pattern = 0;
    Count bytes = 0;

    friend bool operator==(Amount, Amount) = default;
  };

  // A Flow, with each buffer reduced to its pattern and size. `parts` has a single element if all are equal.
  struct Amounts {
    int size() const { return edges.empty() ? peers.size() : static_cast<int>(edges.size()); }
    Edge edge(int index) const { return edges.empty() ? Edge{peers.begin + index} : edges[index]; }
    Amount part(int index) const { return parts[parts.size() == 1 ? 0 : index]; }
    std::optional<Amount> along(Edge edge) const;

    RankRange peers;
    std::vector<Edge> edges;
    std::vector<Amount> parts;
  };

  // The caller's rank in the job.
  int rank() const { return call.ranks.lowest(); }

  Location call;
  std::vector<Location> history;
  std::uint32_t operation = 0;
  std::uint32_t form = 0;
  int root = kUndefined;
  // The root as the program wrote it.
  std::string given_root;
  bool is_in_first_group = true;
  std::string op;
  // For a user-defined operation.
  bool is_commutative = false;
  CodeAddress function;
  Count operand_bytes = 0;
  // For a persistent collective whose order is asserted: its position among the starts, and the call that starts it.
  Count position = 0;
  Location start;
  bool is_in_place = false;
  int setting = 0;
  std::uint64_t claim = 0;
  std::string claimed;
  // `place` is the caller's CollectiveArguments::rank(). `group` has the members of the group argument, numbered the
  // same way.
  int place = 0;
  Ranks group;
  Amounts sent;
  Amounts received;
  std::map<Pattern, Signature> signatures;
};

std::string encode_call_details(const CollectiveArguments& arguments, const Call& call);
CallDetails decode_call_details(std::string_view details);

}  // namespace strictmpi::checks
