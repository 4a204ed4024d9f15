#pragma once

#include "runtime/base/hash.h"
#include "runtime/comms/comm.h"
#include "runtime/errors/problem.h"
#include "runtime/reductions/op.h"

namespace strictmpi {

// The way to or from a neighbour. Where two ranks have several between them, those with the same turn belong together.
struct Edge {
  int peer = 0;
  int turn = 0;

  friend bool operator==(Edge, Edge) = default;
};

// The data that passes between a rank and each of some others, as the standard describes the collective.
struct Flow {
  Flow() = default;
  Flow(RankRange peers, const Buffer& for_each) : peers(peers), for_each(for_each) {}
  explicit Flow(std::vector<Buffer> by_rank, int first = 0)
      : peers{first, first + static_cast<int>(by_rank.size())}, by_index(std::move(by_rank)) {}

  bool empty() const { return size() == 0; }
  int size() const { return edges.empty() ? peers.end - peers.begin : static_cast<int>(edges.size()); }
  Edge edge(int index) const { return edges.empty() ? Edge{peers.begin + index} : edges[index]; }
  const Buffer& part(int index) const { return by_index.empty() ? for_each : by_index[index]; }
  // One part if all are the same.
  std::span<const Buffer> parts() const { return for_each.layout ? std::span(&for_each, 1) : std::span(by_index); }

  // It has one or the other.
  RankRange peers;
  std::span<const Edge> edges;
  // The same goes for these.
  Buffer for_each;
  std::vector<Buffer> by_index;
};

// Further arguments that all ranks have to give alike, with a finding of their own.
struct Claim {
  template <class Mismatch>
  static std::shared_ptr<const Claim> of(std::string text, bool is_binding = false) {
    const std::uint64_t key = hash_of_text(text);
    return std::make_shared<Claim>(Claim{key, std::move(text), is_binding, make<Mismatch>});
  }

  template <class Mismatch>
  static Problem make(const std::string& summary) {
    return Mismatch{summary};
  }

  // What is compared, and how it is shown.
  std::uint64_t key;
  std::string text;
  // The call cannot be carried out if they differ.
  bool is_binding;
  Problem (*mismatch)(const std::string& summary);
};

// What one rank's call of a collective says, and the other ranks' calls have to agree with. Its ranks count
// both groups of an intercommunicator as one.
struct Terms {
  // A further argument. kUndefined agrees with any value.
  struct Setting {
    const char* parameter = "";
    int value = 0;
  };

  int rank() const { return comm.whole_rank(); }
  int size() const { return comm.whole().size(); }
  RankRange everyone() const { return {0, size()}; }

  Comm& comm;
  Flow sent = {};
  Flow received = {};
  int root = kUndefined;
  // The root serves the other group of an intercommunicator. The rest of its own have kProcNull for it.
  bool has_remote_root = false;
  Ref<Op> op = nullptr;
  // Only where the standard wants it of all ranks or none.
  bool is_in_place = false;
  Setting setting = {};
  std::shared_ptr<const Claim> claim = nullptr;
  // All members of it have to give the same.
  std::optional<Members> group = std::nullopt;
  // The ranks that the call has to wait for even on an MPI that does not synchronize, if not all.
  std::optional<RankRange> essential = std::nullopt;
};

}  // namespace strictmpi
