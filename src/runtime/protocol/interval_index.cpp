#include "runtime/protocol/interval_index.h"

#include <algorithm>
#include <tuple>

#include "runtime/errors/unchecked.h"

namespace strictmpi {
namespace {

constexpr std::size_t kMaxTrees = 16;
// Scanning this many deferred nodes costs less than adding one to a tree.
constexpr Count kMaxScanned = 32;

Count remainder_of(Address address, Count stride) {
  return stride == 0 ? 0 : (address % stride + stride) % stride;
}

}  // namespace

class IntervalIndex::Search {
 public:
  Search(const StridedInterval& interval, absl::FunctionRef<bool(Node&)> visit, Count max_steps)
      : interval_(interval), visit_(visit), steps_left_(max_steps) {}

  bool is_over() const { return steps_left_ <= 0; }

  void in(const Tree& tree) {
    stride_ = tree.stride;
    const bool keeps_step = stride_ != 0 && interval_.stride % stride_ == 0;
    const Count first = remainder_of(interval_.begin, stride_);
    remainders_ = {first, first + (keeps_step ? interval_.width : interval_.end() - interval_.begin)};
    below(tree.root);
  }

 private:
  bool may_overlap(const Node::Box& box) const {
    if (!intervals_overlap(box.addresses, {interval_.begin, interval_.end()})) return false;
    // A range of remainders can extend beyond the stride, and then wraps around.
    return intervals_overlap(box.remainders, remainders_) ||
           intervals_overlap(box.remainders, remainders_.shifted(stride_)) ||
           intervals_overlap(box.remainders, remainders_.shifted(-stride_));
  }

  void below(Node* node) {
    if (node == nullptr || is_over() || !may_overlap(node->subtree_)) return;
    if (--steps_left_ == 0) note_unchecked(Unchecked::kCrowdedMemory);
    if (may_overlap(own_box(*node)) && visit_(*node)) steps_left_ = 0;
    below(node->left_);
    below(node->right_);
  }

  const StridedInterval& interval_;
  absl::FunctionRef<bool(Node&)> visit_;
  Count stride_ = 0;
  Interval remainders_;
  Count steps_left_;
};

IntervalIndex::Node::Box IntervalIndex::own_box(const Node& node) {
  return {{node.interval.begin, node.interval.end()}, {node.remainder_, node.remainder_ + node.interval.width}};
}

bool IntervalIndex::precedes(const Node& one, const Node& other) {
  return std::tuple(one.remainder_, one.interval.begin, &one) <
         std::tuple(other.remainder_, other.interval.begin, &other);
}

IntervalIndex::Node* IntervalIndex::update_box(Node* node) {
  Node::Box box = own_box(*node);
  auto extend_by = [&box](const Node::Box& other) {
    box.addresses = hull_of_both(box.addresses, other.addresses);
    box.remainders = hull_of_both(box.remainders, other.remainders);
  };
  if (node->left_ != nullptr) extend_by(node->left_->subtree_);
  if (node->right_ != nullptr) extend_by(node->right_->subtree_);
  node->subtree_ = box;
  return node;
}

std::pair<IntervalIndex::Node*, IntervalIndex::Node*> IntervalIndex::split(Node* root, const Node& pivot) {
  if (root == nullptr) return {};
  Node* rest = nullptr;
  if (precedes(*root, pivot)) {
    std::tie(root->right_, rest) = split(root->right_, pivot);
    return {update_box(root), rest};
  }
  std::tie(rest, root->left_) = split(root->left_, pivot);
  return {rest, update_box(root)};
}

IntervalIndex::Node* IntervalIndex::join(Node* lower, Node* higher) {
  if (lower == nullptr || higher == nullptr) return lower != nullptr ? lower : higher;
  if (lower->priority_ > higher->priority_) {
    lower->right_ = join(lower->right_, higher);
    return update_box(lower);
  }
  higher->left_ = join(lower, higher->left_);
  return update_box(higher);
}

IntervalIndex::Node* IntervalIndex::with(Node* root, Node& node) {
  if (root == nullptr || node.priority_ > root->priority_) {
    std::tie(node.left_, node.right_) = split(root, node);
    return update_box(&node);
  }
  Node*& child = precedes(node, *root) ? root->left_ : root->right_;
  child = with(child, node);
  return update_box(root);
}

IntervalIndex::Node* IntervalIndex::without(Node* root, const Node& node) {
  if (root == &node) return join(node.left_, node.right_);
  Node*& child = precedes(node, *root) ? root->left_ : root->right_;
  child = without(child, node);
  return update_box(root);
}

std::uint8_t IntervalIndex::tree_for(Count stride) {
  Tree* tree = std::ranges::find(trees_, stride, &Tree::stride);
  if (tree == trees_.end()) tree = std::ranges::find(trees_.begin() + 1, trees_.end(), nullptr, &Tree::root);
  if (tree == trees_.end()) {
    if (trees_.size() == kMaxTrees) return 0;
    tree = &trees_.emplace_back();
  }
  tree->stride = stride;
  return tree - trees_.begin();
}

void IntervalIndex::add_to_tree(Node& node) {
  random_ = random_ * 1664525 + 1013904223;
  node.priority_ = random_;
  node.tree_ = tree_for(node.interval.stride);
  Tree& tree = trees_[node.tree_];
  node.remainder_ = remainder_of(node.interval.begin, tree.stride);
  tree.root = with(tree.root, node);
  ++nodes_in_trees_;
}

void IntervalIndex::remove_from_tree(Node& node) {
  Tree& tree = trees_[node.tree_];
  tree.root = without(tree.root, node);
  --nodes_in_trees_;
}

bool IntervalIndex::scan_deferred(Interval addresses) const {
  if (size_ - nodes_in_trees_ > kMaxScanned) return true;
  for (const Node* node = deferred_.front(); node != nullptr; node = node->links_.next) {
    if (intervals_overlap({node->interval.begin, node->interval.end()}, addresses)) return true;
  }
  return false;
}

void IntervalIndex::search(const StridedInterval& interval, absl::FunctionRef<bool(Node&)> visit, Count max_steps) {
  if (may_overlap_deferred(interval)) {
    for (Node* node = deferred_.front(); node != nullptr; node = node->links_.next) add_to_tree(*node);
    deferred_ = {};
  }
  Search search(interval, visit, max_steps);
  for (const Tree& tree : trees_) {
    if (tree.root != nullptr) search.in(tree);
  }
}

}  // namespace strictmpi
