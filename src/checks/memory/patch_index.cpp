#include "checks/memory/patch_index.h"

#include <algorithm>
#include <tuple>

namespace strictmpi::checks {
namespace {

constexpr std::size_t kMostTrees = 16;
// Looking at so many costs less than planting one.
constexpr Count kMostScanned = 32;

Count remainder_of(Address address, Count stride) {
  return stride == 0 ? 0 : (address % stride + stride) % stride;
}

bool meet(Interval one, Interval other) {
  return one.begin < other.end && other.begin < one.end;
}

Interval around(Interval one, Interval other) {
  return {std::min(one.begin, other.begin), std::max(one.end, other.end)};
}

}  // namespace

class PatchIndex::Search {
 public:
  Search(const Patch& patch, absl::FunctionRef<bool(Node&)> visit) : patch_(patch), visit_(visit) {}

  bool is_over() const { return steps_left_ <= 0; }

  void in(const Tree& tree) {
    stride_ = tree.stride;
    const bool keeps_step = stride_ != 0 && patch_.stride % stride_ == 0;
    const Count first = remainder_of(patch_.begin, stride_);
    remainders_ = {first, first + (keeps_step ? patch_.width : patch_.end() - patch_.begin)};
    below(tree.root);
  }

 private:
  bool may_meet(const Node::Box& box) const {
    if (!meet(box.addresses, {patch_.begin, patch_.end()})) return false;
    // Remainders can run on past the stride.
    return meet(box.remainders, remainders_) || meet(box.remainders, remainders_.shifted(stride_)) ||
           meet(box.remainders, remainders_.shifted(-stride_));
  }

  void below(Node* node) {
    if (node == nullptr || is_over() || !may_meet(node->subtree_)) return;
    --steps_left_;
    if (may_meet(own_box(*node)) && visit_(*node)) steps_left_ = 0;
    below(node->left_);
    below(node->right_);
  }

  const Patch& patch_;
  absl::FunctionRef<bool(Node&)> visit_;
  Count stride_ = 0;
  Interval remainders_;
  int steps_left_ = kMostSteps;
};

PatchIndex::Node::Box PatchIndex::own_box(const Node& node) {
  return {{node.patch.begin, node.patch.end()}, {node.remainder_, node.remainder_ + node.patch.width}};
}

bool PatchIndex::precedes(const Node& one, const Node& other) {
  return std::tuple(one.remainder_, one.patch.begin, &one) < std::tuple(other.remainder_, other.patch.begin, &other);
}

PatchIndex::Node* PatchIndex::refit(Node* node) {
  Node::Box box = own_box(*node);
  auto take_in = [&box](const Node::Box& other) {
    box.addresses = around(box.addresses, other.addresses);
    box.remainders = around(box.remainders, other.remainders);
  };
  if (node->left_ != nullptr) take_in(node->left_->subtree_);
  if (node->right_ != nullptr) take_in(node->right_->subtree_);
  node->subtree_ = box;
  return node;
}

std::pair<PatchIndex::Node*, PatchIndex::Node*> PatchIndex::split(Node* root, const Node& pivot) {
  if (root == nullptr) return {};
  Node* rest = nullptr;
  if (precedes(*root, pivot)) {
    std::tie(root->right_, rest) = split(root->right_, pivot);
    return {refit(root), rest};
  }
  std::tie(rest, root->left_) = split(root->left_, pivot);
  return {rest, refit(root)};
}

PatchIndex::Node* PatchIndex::join(Node* lower, Node* higher) {
  if (lower == nullptr || higher == nullptr) return lower != nullptr ? lower : higher;
  if (lower->priority_ > higher->priority_) {
    lower->right_ = join(lower->right_, higher);
    return refit(lower);
  }
  higher->left_ = join(lower, higher->left_);
  return refit(higher);
}

PatchIndex::Node* PatchIndex::with(Node* root, Node& node) {
  if (root == nullptr || node.priority_ > root->priority_) {
    std::tie(node.left_, node.right_) = split(root, node);
    return refit(&node);
  }
  Node*& child = precedes(node, *root) ? root->left_ : root->right_;
  child = with(child, node);
  return refit(root);
}

PatchIndex::Node* PatchIndex::without(Node* root, const Node& node) {
  if (root == &node) return join(node.left_, node.right_);
  Node*& child = precedes(node, *root) ? root->left_ : root->right_;
  child = without(child, node);
  return refit(root);
}

std::uint8_t PatchIndex::tree_for(Count stride) {
  Tree* tree = std::ranges::find(trees_, stride, &Tree::stride);
  if (tree == trees_.end()) tree = std::ranges::find(trees_.begin() + 1, trees_.end(), nullptr, &Tree::root);
  if (tree == trees_.end()) {
    if (trees_.size() == kMostTrees) return 0;
    tree = &trees_.emplace_back();
  }
  tree->stride = stride;
  return tree - trees_.begin();
}

void PatchIndex::plant(Node& node) {
  random_ = random_ * 1664525 + 1013904223;
  node.priority_ = random_;
  node.tree_ = tree_for(node.patch.stride);
  Tree& tree = trees_[*node.tree_];
  node.remainder_ = remainder_of(node.patch.begin, tree.stride);
  tree.root = with(tree.root, node);
  ++planted_;
}

void PatchIndex::uproot(Node& node) {
  Tree& tree = trees_[node.tree_.value()];
  tree.root = without(tree.root, node);
  --planted_;
}

void PatchIndex::insert(Node& node) {
  const Interval addresses{node.patch.begin, node.patch.end()};
  around_unplanted_ = unplanted_.empty() ? addresses : around(around_unplanted_, addresses);
  node.tree_.reset();
  unplanted_.push_back(node, links_of);
  ++size_;
}

void PatchIndex::erase(Node& node) {
  --size_;
  node.tree_ ? uproot(node) : unplanted_.erase(node, links_of);
}

bool PatchIndex::meets_unplanted(const Patch& patch) const {
  const Interval addresses{patch.begin, patch.end()};
  return !unplanted_.empty() && meet(around_unplanted_, addresses) && scan_unplanted(addresses);
}

bool PatchIndex::scan_unplanted(Interval addresses) const {
  if (size_ - planted_ > kMostScanned) return true;
  for (const Node* node = unplanted_.front(); node != nullptr; node = node->links_.next) {
    if (meet({node->patch.begin, node->patch.end()}, addresses)) return true;
  }
  return false;
}

void PatchIndex::search(const Patch& patch, absl::FunctionRef<bool(Node&)> visit) {
  if (meets_unplanted(patch)) {
    for (Node* node = unplanted_.front(); node != nullptr; node = node->links_.next) plant(*node);
    unplanted_ = {};
  }
  Search search(patch, visit);
  for (const Tree& tree : trees_) {
    if (tree.root != nullptr) search.in(tree);
  }
}

}  // namespace strictmpi::checks
