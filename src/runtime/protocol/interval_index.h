// A spatial index of strided intervals, used for pending buffers, overlapping arguments, and the histories of RMA and
// file accesses. The index is intrusive and does not own its nodes. A search yields candidates, which the caller has to
// confirm.
#pragma once

#include <absl/container/inlined_vector.h>
#include <absl/functional/function_ref.h>
#include <algorithm>
#include <optional>

#include "runtime/base/intrusive_list.h"
#include "runtime/base/tuning.h"
#include "runtime/protocol/strided_interval.h"

namespace strictmpi {

// Finds the intervals that may overlap a given one, in amortized logarithmic time. Intervals with the same stride form
// a treap, in which each is a two-dimensional box: its addresses, and their remainders modulo the stride. The second
// dimension tells the columns of a matrix apart.
class IntervalIndex {
  static constexpr std::uint8_t kNoTree = 255;

 public:
  // A node must not move while it is in an index.
  class Node {
   public:
    explicit Node(const StridedInterval& interval) : interval(interval) {}

    // The interval must not change while the node is in an index.
    StridedInterval interval;

   private:
    friend class IntervalIndex;

    struct Box {
      Interval addresses;
      Interval remainders;
    };

    ListLinks<Node> links_;
    // The index into `trees_`, once the node has been added to a tree.
    std::uint8_t tree_ = kNoTree;
    // Most nodes are never added to a tree, so the fields below stay uninitialized until then.
    std::uint32_t priority_;
    Node* left_;
    Node* right_;
    Count remainder_;
    union {
      Box subtree_;
    };
  };

  // By default a search looks at no more nodes than this. Only a pile of intervals in one place reaches the limit.
  static constexpr Count kMaxSteps = 1024;

  bool empty() const { return size_ == 0; }
  Count size() const { return size_; }
  void insert(Node& node) {
    const Interval addresses{node.interval.begin, node.interval.end()};
    deferred_hull_ = deferred_.empty() ? addresses : hull_of_both(deferred_hull_, addresses);
    node.tree_ = kNoTree;
    deferred_.push_back(node, links_of);
    ++size_;
  }
  void erase(Node& node) {
    --size_;
    unlikely(node.tree_ != kNoTree) ? remove_from_tree(node) : deferred_.erase(node, links_of);
  }
  // A quick, conservative test. If the result is false, search() would find nothing.
  bool may_overlap(const StridedInterval& interval) const {
    return unlikely(nodes_in_trees_ > 0) || may_overlap_deferred(interval);
  }
  // Like may_overlap(), but compares only the bounds of all nodes together.
  bool is_near(Interval addresses) const {
    return size_ > 0 && (unlikely(nodes_in_trees_ > 0) || intervals_overlap(deferred_hull_, addresses));
  }
  // Calls `visit` for each candidate, and stops early once `visit` returns true. `visit` must not change the index.
  void search(const StridedInterval& interval, absl::FunctionRef<bool(Node&)> visit, Count max_steps = kMaxSteps);

 private:
  struct Tree {
    // The tree with stride zero holds single runs, and the intervals of any further strides once there are many trees.
    Count stride = 0;
    Node* root = nullptr;
  };
  class Search;

  static ListLinks<Node>& links_of(Node& node) { return node.links_; }
  static bool intervals_overlap(Interval one, Interval other) { return one.begin < other.end && other.begin < one.end; }
  static Interval hull_of_both(Interval one, Interval other) {
    return {std::min(one.begin, other.begin), std::max(one.end, other.end)};
  }
  bool may_overlap_deferred(const StridedInterval& interval) const {
    const Interval addresses{interval.begin, interval.end()};
    return !deferred_.empty() && unlikely(intervals_overlap(deferred_hull_, addresses)) && scan_deferred(addresses);
  }
  [[gnu::noinline]] bool scan_deferred(Interval addresses) const;
  [[gnu::noinline]] void add_to_tree(Node& node);
  [[gnu::noinline]] void remove_from_tree(Node& node);
  std::uint8_t tree_for(Count stride);
  static Node::Box own_box(const Node& node);
  static bool precedes(const Node& one, const Node& other);
  static Node* update_box(Node* node);
  static std::pair<Node*, Node*> split(Node* root, const Node& pivot);
  static Node* join(Node* lower, Node* higher);
  static Node* with(Node* root, Node& node);
  static Node* without(Node* root, const Node& node);

  absl::InlinedVector<Tree, 2> trees_{Tree()};
  // The nodes that are in no tree yet. Nodes are added to the trees only when a search comes near them, which never
  // happens for buffers that are used in order of address.
  IntrusiveList<Node> deferred_;
  Interval deferred_hull_;
  Count size_ = 0;
  Count nodes_in_trees_ = 0;
  std::uint32_t random_ = 1;
};

}  // namespace strictmpi
