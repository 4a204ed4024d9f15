#include "runtime/collectives/relays.h"

#include "runtime/collectives/binomial_tree.h"

namespace strictmpi {
namespace {

// With so few ranks, the hops of a tree take longer than a message from each.
constexpr int kMostRanksWithoutTree = 8;

// Where ranks share cores, each hop waits for a turn on one, which makes a tree two or three times slower. Ranks that
// disagree on the size of a part could also disagree on its route.
bool uses_tree(const Schedule& schedule, RankRange group) {
  return group.size() > kMostRanksWithoutTree && !schedule.arguments().comm.is_oversubscribed() &&
         !schedule.has_fallen_back();
}

bool is_relayed(const Schedule& schedule, const Buffer& part, RankRange group) {
  return uses_tree(schedule, group) && part.bytes() <= kLargestRelayedPart;
}

// This rank's node in the group's tree, with a slot for each rank of its subtree. The first slot is its own.
class Subtree {
 public:
  Subtree(Schedule& schedule, RankRange group, int root)
      : tree(schedule.rank() - group.begin, group.size()),
        slots(schedule, tree.subtree_size(), kLargestRelayedPart),
        parent(tree.is_root() ? root : group.begin + tree.parent()),
        group_(group) {}

  Buffer slots_of(int child) const {
    return slots.range(child - tree.node(), BinomialTree(child, group_.size()).subtree_size());
  }

  const BinomialTree tree;
  const Slots slots;
  const int parent;

 private:
  RankRange group_;
};

}  // namespace

Slots::Slots(Schedule& schedule, int count, Count slot_bytes)
    : schedule_(schedule), slot_bytes_(slot_bytes), all_(schedule.scratch_bytes(count * slot_bytes)) {
  // Unused bytes are sent too, and must not show the memory's old contents.
  std::fill_n(pointer_to<std::byte>(all_.address), all_.bytes(), std::byte{0});
}

// A direct message comes last on both sides, so that the tree never waits for one.
void add_gather_to_root(Schedule& schedule, const Buffer& own, RankRange group, int root) {
  if (uses_tree(schedule, group)) {
    const Subtree subtree(schedule, group, root);
    if (is_relayed(schedule, own, group)) subtree.slots.pack(own, 0);
    for (const int child : subtree.tree.children()) schedule.receive(subtree.slots_of(child), group.begin + child);
    schedule.join();
    schedule.send(subtree.slots.all(), subtree.parent);
  }
  if (!is_relayed(schedule, own, group)) schedule.send(own, root);
}

void add_gather_from_group(Schedule& schedule, std::span<const Buffer> parts, RankRange group) {
  const Slots slots(schedule, uses_tree(schedule, group) ? group.size() : 0, kLargestRelayedPart);
  if (uses_tree(schedule, group)) schedule.receive(slots.all(), group.begin);
  for (int index = 0; index < group.size(); ++index) {
    if (!is_relayed(schedule, parts[index], group)) schedule.receive(parts[index], group.begin + index);
  }
  for (int index = 0; index < group.size(); ++index) {
    if (is_relayed(schedule, parts[index], group)) slots.unpack(index, parts[index]);
  }
}

void add_scatter_to_group(Schedule& schedule, std::span<const Buffer> parts, RankRange group) {
  if (uses_tree(schedule, group)) {
    const Slots slots(schedule, group.size(), kLargestRelayedPart);
    for (int index = 0; index < group.size(); ++index) {
      if (is_relayed(schedule, parts[index], group)) slots.pack(parts[index], index);
    }
    schedule.send(slots.all(), group.begin);
  }
  for (int index = 0; index < group.size(); ++index) {
    if (!is_relayed(schedule, parts[index], group)) schedule.send(parts[index], group.begin + index);
  }
}

void add_scatter_from_root(Schedule& schedule, const Buffer& own, RankRange group, int root) {
  if (!uses_tree(schedule, group)) return schedule.receive(own, root);
  const Subtree subtree(schedule, group, root);
  schedule.receive(subtree.slots.all(), subtree.parent);
  schedule.join();
  for (const int child : subtree.tree.children_for_sending())
    schedule.send(subtree.slots_of(child), group.begin + child);
  is_relayed(schedule, own, group) ? subtree.slots.unpack(0, own) : schedule.receive(own, root);
}

}  // namespace strictmpi
