#pragma once

#include <absl/container/inlined_vector.h>
#include <absl/functional/function_ref.h>

#include "checks/memory/patch.h"
#include "runtime/base/intrusive_list.h"

namespace strictmpi::checks {

// Finds the patches that may meet another, in amortized logarithmic time. Those with one stride form a treap, in which
// a patch is a box: its addresses, by their remainders modulo the stride. So the columns of a matrix are told apart.
class PatchIndex {
 public:
  // It must not move while it is in an index.
  class Node {
   public:
    explicit Node(const Patch& patch) : patch(patch) {}

    // It must not change then either.
    Patch patch;

   private:
    friend class PatchIndex;

    struct Box {
      Interval addresses;
      Interval remainders;
    };

    ListLinks<Node> links_;
    // Set once it is in one.
    std::optional<std::uint8_t> tree_;
    // Most never are, so these are left as they come until then.
    std::uint32_t priority_;
    Node* left_;
    Node* right_;
    Count remainder_;
    union {
      Box subtree_;
    };
  };

  // So many nodes are looked at, at most. Only a heap of patches in one place has more.
  static constexpr int kMostSteps = 1024;

  bool empty() const { return size_ == 0; }
  Count size() const { return size_; }
  void insert(Node& node);
  void erase(Node& node);
  // A quick test. If it is false, a search would visit nothing.
  bool may_meet(const Patch& patch) const { return planted_ > 0 || meets_unplanted(patch); }
  // It ends early once `visit` returns true. That must not change the index.
  void search(const Patch& patch, absl::FunctionRef<bool(Node&)> visit);

 private:
  struct Tree {
    // Zero for single runs, and for any further strides once there are many.
    Count stride = 0;
    Node* root = nullptr;
  };
  class Search;

  static ListLinks<Node>& links_of(Node& node) { return node.links_; }
  bool meets_unplanted(const Patch& patch) const;
  [[gnu::noinline]] bool scan_unplanted(Interval addresses) const;
  [[gnu::noinline]] void plant(Node& node);
  [[gnu::noinline]] void uproot(Node& node);
  std::uint8_t tree_for(Count stride);
  static Node::Box own_box(const Node& node);
  static bool precedes(const Node& one, const Node& other);
  static Node* refit(Node* node);
  static std::pair<Node*, Node*> split(Node* root, const Node& pivot);
  static Node* join(Node* lower, Node* higher);
  static Node* with(Node* root, Node& node);
  static Node* without(Node* root, const Node& node);

  absl::InlinedVector<Tree, 2> trees_{Tree()};
  // Nodes go into a tree only when a search comes near them, which for buffers that are used in order is never.
  IntrusiveList<Node> unplanted_;
  Interval around_unplanted_;
  Count size_ = 0;
  Count planted_ = 0;
  std::uint32_t random_ = 1;
};

}  // namespace strictmpi::checks
