#include "checks/collectives/fingerprint.h"

#include <xxhash.h>

#include "checks/signatures/signature.h"
#include "runtime/job/job.h"

namespace strictmpi::checks {
namespace {

enum class Way { kOut, kIn };

std::uint64_t hash_of_data(const Buffer& data) {
  return data.bytes() == 0 ? 0 : hash_of(pattern_of(*data.layout), data.bytes());
}

std::uint64_t sum_of_transfers(const Flow& flow, int rank, Way way) {
  std::uint64_t sum = 0;
  std::uint64_t data = 0;
  for (int index = 0; index < flow.size(); ++index) {
    if (index == 0 || !flow.by_index.empty()) data = hash_of_data(flow.part(index));
    // A neighbour has to be one on both sides, even if it gets no data.
    if (data == 0 && flow.edges.empty()) continue;
    const auto [peer, turn] = flow.edge(index);
    const auto [sender, receiver] = way == Way::kOut ? std::pair(rank, peer) : std::pair(peer, rank);
    sum += hash_of(data + turn, Count{sender} << 32 | receiver);
  }
  return sum;
}

// Round a ring, each rank vouches for the next.
std::uint64_t for_all_alike(std::uint64_t value, std::uint64_t own_rank, std::uint64_t next_rank) {
  return hash_of(value, own_rank) - hash_of(value, next_rank);
}

int identity_of(const Ref<Op>& op) {
  if (!op) return -1;
  // A user's operation has no name that ranks share.
  return op->builtin ? static_cast<int>(*op->builtin) : kBuiltinCount;
}

[[gnu::noinline]] std::uint64_t of_group(const Members& group) {
  const int rank = group.rank_of(job().self);
  if (rank == kUndefined) return 0;
  const Peer next = group[(rank + 1) % group.size()];
  return for_all_alike(group.digest(), job().self.key(), next.key());
}

// All know which group has the root, and the root vouches for the other group. The rest of its own know no more.
[[gnu::noinline]] std::uint64_t of_remote_root(const Terms& terms) {
  const Comm& comm = terms.comm;
  const bool is_in_roots_group = terms.root == kProcNull || terms.root == terms.rank();
  std::uint64_t sum =
      for_all_alike(is_in_roots_group == comm.is_first_group(), terms.rank(), (terms.rank() + 1) % terms.size());
  auto hash_for = [&](int rank) { return hash_of(terms.root, identity_of(terms.op), rank); };
  if (!is_in_roots_group) return sum - hash_for(terms.rank());
  if (terms.root == kProcNull) return sum;
  for (int rank = comm.remote_ranks().begin; rank < comm.remote_ranks().end; ++rank) sum += hash_for(rank);
  return sum;
}

}  // namespace

std::uint64_t fingerprint(const Terms& terms, const Function& function) {
  const int rank = terms.rank();
  const std::uint64_t common = hash_of(function.operation, function.form, terms.has_remote_root ? 0 : terms.root,
                                       terms.has_remote_root ? 0 : identity_of(terms.op), terms.is_in_place,
                                       terms.setting.value, terms.claim ? terms.claim->key : 0);
  std::uint64_t sum = for_all_alike(common, rank, rank + 1 < terms.size() ? rank + 1 : 0);
  sum += sum_of_transfers(terms.sent, rank, Way::kOut) - sum_of_transfers(terms.received, rank, Way::kIn);
  if (terms.has_remote_root) sum += of_remote_root(terms);
  return terms.group ? sum + of_group(*terms.group) : sum;
}

}  // namespace strictmpi::checks
