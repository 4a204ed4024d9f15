// Tests the shape that the collectives rely on, for every tree up to a size.

#include "runtime/collectives/binomial_tree.h"

#include <gtest/gtest.h>

#include <bit>

namespace strictmpi {
namespace {

// Returns the height of the node's subtree.
int check_subtree(int node, int size) {
  const BinomialTree tree(node, size);
  EXPECT_LE(tree.children().size(), std::bit_width<unsigned>(size - 1));
  int next = node + 1;
  int height = 0;
  for (const int child : tree.children()) {
    EXPECT_EQ(child, next);
    EXPECT_EQ(BinomialTree(child, size).parent(), node);
    next += BinomialTree(child, size).subtree_size();
    height = std::max(height, 1 + check_subtree(child, size));
  }
  EXPECT_EQ(next, node + tree.subtree_size());
  return height;
}

TEST(BinomialTree, HasConsecutiveSubtreesAndLogarithmicHeightAndDegree) {
  for (int size = 1; size <= 130; ++size) {
    EXPECT_EQ(BinomialTree(0, size).subtree_size(), size);
    EXPECT_LE(check_subtree(0, size), std::bit_width<unsigned>(size - 1));
  }
}

}  // namespace
}  // namespace strictmpi
