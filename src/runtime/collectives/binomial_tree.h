// One node's view of a binomial tree. The nodes are numbered from the root, which is zero. A subtree has consecutive
// numbers, so a reduction keeps rank order and a gather needs no sorting.
#pragma once

#include <absl/container/inlined_vector.h>

#include <algorithm>

namespace strictmpi {

class BinomialTree {
 public:
  using Nodes = absl::InlinedVector<int, 8>;

  BinomialTree(int node, int size) : node_(node), size_(size) {}

  int node() const { return node_; }
  bool is_root() const { return node_ == 0; }
  int parent() const { return node_ - lowest_bit(); }
  // Counts this node too.
  int subtree_size() const { return is_root() ? size_ : std::min(lowest_bit(), size_ - node_); }

  // Returns the children in ascending order.
  Nodes children() const {
    Nodes nodes;
    for (int distance = 1; distance < subtree_size(); distance *= 2) nodes.push_back(node_ + distance);
    return nodes;
  }

  // Returns the children in descending order, since data needs the longest to reach all of the last one's subtree.
  Nodes children_for_sending() const {
    const Nodes nodes = children();
    return {nodes.rbegin(), nodes.rend()};
  }

 private:
  int lowest_bit() const { return node_ & -node_; }

  int node_;
  int size_;
};

}  // namespace strictmpi
