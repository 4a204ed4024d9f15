// Groups of processes. Members is the value, with the standard's set operations, and Group is the MPI_Group object that
// holds one.
#pragma once

#include <memory>
#include <vector>

#include "runtime/base/types.h"
#include "runtime/objects/object.h"

namespace strictmpi {

enum class Comparison { kIdentical, kCongruent, kSimilar, kUnequal };

// An ordered set of processes. Copies share one list, which never changes.
class Members {
 public:
  Members() : Members(std::vector<Peer>()) {}
  explicit Members(std::vector<Peer> peers);

  int size() const { return static_cast<int>(list_->peers.size()); }
  Peer operator[](int rank) const { return list_->peers[rank]; }
  const std::vector<Peer>& peers() const { return list_->peers; }

  // Returns kUndefined for a process that is not a member.
  int rank_of(Peer peer) const;
  bool contains(Peer peer) const { return rank_of(peer) != kUndefined; }

  Members including(const Ranks& ranks) const;
  Members excluding(const Ranks& ranks) const;
  Members united_with(const Members& other) const;
  Members intersected_with(const Members& other) const;
  Members without(const Members& other) const;
  Comparison compare(const Members& other) const;
  // Returns a hash of the list that is the same in every process.
  std::uint64_t digest() const;
  // Returns the ranks that the given members have in `other`. kProcNull is left unchanged.
  Ranks translate(const Ranks& ranks, const Members& other) const;

 private:
  struct List {
    std::vector<Peer> peers;
    // The ranks sorted by their peers, which rank_of() fills in on first use.
    Ranks sorted;
  };

  std::shared_ptr<List> list_;
};

class Group : public Object {
 public:
  static constexpr Kind kKind = Kind::kGroup;

  explicit Group(Members members = {}) : Object(kKind), members(std::move(members)) {}

  const Members members;
};

Group& empty_group();
// Returns the predefined empty group if there are no members.
Ref<Group> make_group(Members members);

}  // namespace strictmpi
