#include "runtime/collectives/scratch.h"

#include <algorithm>

#include "runtime/base/no_destructor.h"

namespace strictmpi {
namespace {

constexpr Count kSmallestSpare = 64 << 10;
constexpr Count kLargestSpare = 16 << 20;
constexpr std::size_t kMostSpares = 3;

// The cached blocks, oldest first.
using SpareBlocks = std::vector<Scratch::Block>;

Scratch::Block take_block(Count bytes) {
  auto& spares = singleton<SpareBlocks>();
  auto suits = [bytes](const Scratch::Block& spare) { return spare.bytes >= bytes && spare.bytes / 2 <= bytes; };
  const auto found = std::ranges::find_if(spares, suits);
  if (found == spares.end()) return {allocate(bytes), bytes};
  Scratch::Block block = std::move(*found);
  spares.erase(found);
  return block;
}

}  // namespace

Buffer Scratch::shaped_like(const Buffer& model) {
  return place_like(model, [this](Count bytes) { return blocks_.emplace_back(take_block(bytes)).memory.get(); });
}

[[gnu::noinline]] void Scratch::give_back() {
  auto& spares = singleton<SpareBlocks>();
  for (Block& block : blocks_) {
    if (block.bytes < kSmallestSpare || block.bytes > kLargestSpare) continue;
    if (spares.size() == kMostSpares) spares.erase(spares.begin());
    spares.push_back(std::move(block));
  }
}

}  // namespace strictmpi
