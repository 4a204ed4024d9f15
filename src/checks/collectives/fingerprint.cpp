#include "checks/collectives/fingerprint.h"

#include <xxhash.h>

#include "checks/common/pedantic.h"
#include "checks/signatures/signature.h"
#include "runtime/state/job.h"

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
    // Both ranks have to list each other as neighbours, even if no data passes between them.
    if (data == 0 && flow.edges.empty()) continue;
    const auto [peer, turn] = flow.edge(index);
    const auto [sender, receiver] = way == Way::kOut ? std::pair(rank, peer) : std::pair(peer, rank);
    sum += hash_of(data + turn, Count{sender} << 32 | receiver);
  }
  return sum;
}

// The ranks form a ring, in which each subtracts the hash that the next adds if their values are equal.
std::uint64_t for_all_alike(std::uint64_t value, std::uint64_t own_rank, std::uint64_t next_rank) {
  return hash_of(value, own_rank) - hash_of(value, next_rank);
}

[[gnu::noinline]] std::uint64_t identity_of_user_operation(const CollectiveArguments& arguments) {
  return hash_of(arguments.op->function_identity, arguments.op->is_commutative, arguments.operand_bytes());
}

std::uint64_t identity_of_op(const CollectiveArguments& arguments) {
  const Ref<Op>& op = arguments.op;
  if (!op) return 0;
  return op->builtin ? 1 + static_cast<int>(*op->builtin) : identity_of_user_operation(arguments);
}

// Makes the position of a persistent collective among its communicator's starts a part of its arguments.
[[gnu::noinline]] Count count_ordered_start(Comm& own) {
  own.started_at = current_call().site;
  return own.ordered_starts = ++own.ordered_by->ordered_starts;
}

[[gnu::noinline]] std::uint64_t of_group(const Members& group) {
  const int rank = group.rank_of(job().self);
  if (rank == kUndefined) return 0;
  const Peer next = group[(rank + 1) % group.size()];
  return for_all_alike(group.digest(), job().self.key(), next.key());
}

// On an intercommunicator, all ranks know which group has the root, and the root cancels out the hashes of the other
// group. The remaining ranks of the root's group know nothing more.
[[gnu::noinline]] std::uint64_t of_remote_root(const CollectiveArguments& arguments) {
  const Comm& comm = arguments.comm;
  const bool is_in_roots_group = arguments.root == kProcNull || arguments.root == arguments.rank();
  std::uint64_t sum = for_all_alike(is_in_roots_group == comm.is_first_group(), arguments.rank(),
                                    (arguments.rank() + 1) % arguments.size());
  auto hash_for = [&](int rank) { return hash_of(arguments.root, identity_of_op(arguments), rank); };
  if (!is_in_roots_group) return sum - hash_for(arguments.rank());
  if (arguments.root == kProcNull) return sum;
  for (int rank = comm.remote_ranks().begin; rank < comm.remote_ranks().end; ++rank) sum += hash_for(rank);
  return sum;
}

}  // namespace

bool takes_file_offset(std::string_view function) {
  return function.find("_at_all") != function.npos;
}

std::uint64_t fingerprint(const CollectiveArguments& arguments, const Function& function) {
  const int rank = arguments.rank();
  const std::uint64_t common =
      hash_of(function.operation, function.form, arguments.has_remote_root ? 0 : arguments.root,
              arguments.has_remote_root ? 0 : identity_of_op(arguments), arguments.is_in_place, arguments.setting.value,
              arguments.claim ? arguments.claim->key : 0);
  const Count position = arguments.comm.ordered_by ? count_ordered_start(arguments.comm) : 0;
  const int variant = is_pedantic && takes_file_offset(function.name) ? 1 : 0;
  std::uint64_t sum = for_all_alike(common + position + variant, rank, rank + 1 < arguments.size() ? rank + 1 : 0);
  sum += sum_of_transfers(arguments.sent, rank, Way::kOut) - sum_of_transfers(arguments.received, rank, Way::kIn);
  if (arguments.has_remote_root) sum += of_remote_root(arguments);
  return arguments.group ? sum + of_group(*arguments.group) : sum;
}

}  // namespace strictmpi::checks
