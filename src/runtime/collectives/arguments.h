// One rank's arguments to a collective, in a form that is the same for all collectives. The consistency round compares
// the arguments across ranks, and schedules take their buffers from them.
#pragma once

#include <memory>
#include "runtime/base/hash.h"
#include "runtime/communicators/comm.h"
#include "runtime/errors/problem.h"
#include "runtime/reductions/op.h"

namespace strictmpi {

// A link to or from a neighbour in a topology. Where two ranks have several links, the ends with the same turn belong
// together.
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
  int size() const { return edges.empty() ? peers.size() : static_cast<int>(edges.size()); }
  Edge edge(int index) const { return edges.empty() ? Edge{peers.begin + index} : edges[index]; }
  const Buffer& part(int index) const { return by_index.empty() ? for_each : by_index[index]; }
  // Returns a single part if all peers have the same.
  std::span<const Buffer> parts() const { return for_each.layout ? std::span(&for_each, 1) : std::span(by_index); }

  // A flow has either `peers` or `edges`.
  RankRange peers;
  std::span<const Edge> edges;
  // A flow has either one buffer for all peers, or one for each.
  Buffer for_each;
  std::vector<Buffer> by_index;
};

// Further arguments that all ranks have to give alike, with a finding of their own.
struct ComparedArguments {
  template <class Mismatch>
  static std::shared_ptr<const ComparedArguments> of(std::string text, bool refuses_on_mismatch = false) {
    const std::uint64_t key = hash_of_text(text);
    return std::make_shared<ComparedArguments>(
        ComparedArguments{key, std::move(text), refuses_on_mismatch, make<Mismatch>});
  }

  template <class Mismatch>
  static Problem make(const std::string& summary) {
    return Mismatch{summary};
  }

  // Ranks compare `key`, and reports show `text`.
  std::uint64_t key;
  std::string text;
  // The call cannot be carried out if the ranks' keys differ.
  bool refuses_on_mismatch;
  Problem (*mismatch)(const std::string& summary);
};

// The arguments that the other ranks' calls have to agree with. Ranks are those of Comm::whole(), which counts both
// groups of an intercommunicator as one.
struct CollectiveArguments {
  // A further argument. kUndefined agrees with any value.
  struct Setting {
    const char* parameter = "";
    int value = 0;
  };

  int rank() const { return comm.whole_rank(); }
  int size() const { return comm.whole().size(); }
  RankRange everyone() const { return {0, size()}; }
  // Returns the size of the elements that the operation is applied to, or zero if this rank has none.
  Count operand_bytes() const {
    for (const Flow* flow : {&sent, &received}) {
      for (const Buffer& part : flow->parts()) {
        if (part.bytes() > 0) return part.layout->size();
      }
    }
    return 0;
  }

  Comm& comm;
  Flow sent = {};
  Flow received = {};
  int root = kUndefined;
  // The root serves the other group of an intercommunicator. The other ranks of the root's own group have kProcNull as
  // `root`.
  bool has_remote_root = false;
  Ref<Op> op = nullptr;
  // Set only where the standard requires MPI_IN_PLACE of all ranks or none.
  bool is_in_place = false;
  Setting setting = {};
  std::shared_ptr<const ComparedArguments> claim = nullptr;
  // A group argument. All members of the group have to give the same one.
  std::optional<Members> group = std::nullopt;
  // The ranks that the call has to wait for even on an MPI that does not synchronize. Unset means all ranks.
  std::optional<RankRange> essential = std::nullopt;
  // At the root of a broadcast, what the observers of the other ranks are to learn about the data.
  std::shared_ptr<const std::string> description = nullptr;
};

}  // namespace strictmpi
