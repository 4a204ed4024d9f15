#include "checks/collectives/neighbourhoods.h"

#include "checks/collectives/constructors.h"
#include "checks/signatures/signature.h"
#include "generated/catalogue.h"

namespace strictmpi::checks {
namespace {

struct NeighbourBlock {
  NeighbourBlock(Count count, const Datatype& type) {
    const Count bytes = checked_multiply(count, type.layout->size());
    if (bytes == 0) return;
    key = hash_of(pattern_of(*type.layout), bytes);
    text = Signature::of(*type.layout).describe(bytes);
  }

  std::uint64_t key = 0;
  std::string text = phrase::no_data();
};

}  // namespace

std::shared_ptr<const ComparedArguments> same_blocks_everywhere(const Comm& comm, Count send_count,
                                                                const Datatype& send_type, Count receive_count,
                                                                const Datatype& receive_type) {
  if (!are_all_pedantic(comm)) return nullptr;
  const NeighbourBlock sent(send_count, send_type);
  const NeighbourBlock received(receive_count, receive_type);
  return std::make_shared<ComparedArguments>(ComparedArguments{hash_of(sent.key, received.key),
                                                               phrase::blocks_each_way(sent.text, received.text), false,
                                                               ComparedArguments::make<problem::TopologyUnlikeBlocks>});
}

}  // namespace strictmpi::checks
