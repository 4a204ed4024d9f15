#include "checks/variables/vector_sizes.h"

#include "checks/memory/heap.h"
#include "checks/memory/mappings.h"
#include "checks/memory/stack_frames.h"
#include "checks/variables/argument_sources.h"
#include "runtime/base/valgrind.h"

namespace strictmpi::checks {
namespace {

struct ComputedWord {
  Address value;
  // The address that the value was loaded from, or zero.
  Address slot;
};

std::optional<Address> base_value(protocol::Slot base, std::span<const Frame> frames) {
  if (base.base != protocol::Slot::Base::kRegister) return address_in_frame(base, frames);
  const std::optional<CallersRegisters> registers = read_callers_registers({frames[0].return_address, 0});
  if (!registers || registers->stack_pointer != frames[0].stack_pointer) return std::nullopt;
  const auto* number = std::ranges::find(CallersRegisters::kNumbers, base.register_number);
  if (number == CallersRegisters::kNumbers.end()) return std::nullopt;
  return registers->preserved[number - CallersRegisters::kNumbers.begin()] + base.offset;
}

std::optional<ComputedWord> compute(const protocol::Computation& computation, std::span<const Frame> frames) {
  const std::optional<Address> base = base_value(computation.base, frames);
  if (!base) return std::nullopt;
  ComputedWord word{*base, 0};
  for (const Count offset : computation.loads) {
    word.slot = word.value + offset;
    const bool is_aligned = word.slot > 0 && word.slot % alignof(Address) == 0;
    if (!is_aligned || usable_memory({word.slot, word.slot + 1}, Use::kRead).end <= word.slot) return std::nullopt;
    word.value = read_slot(word.slot);
  }
  return word;
}

// Returns the first two words of the vector among `vectors` whose elements begin at `start`.
std::optional<std::pair<ComputedWord, ComputedWord>> find_inner_vector(Interval vectors, Address start) {
  constexpr Count kWord = sizeof(Address);
  constexpr Count kMostSearched = 3 * kWord * 4096;
  const std::optional<heap::Block> block = watch_heap_block(vectors.begin);
  if (!block || block->start != vectors.begin) return std::nullopt;
  const Address last = std::min({vectors.end, block->start + block->bytes, vectors.begin + kMostSearched}) - 3 * kWord;
  for (Address vector = vectors.begin; vector <= last; vector += 3 * kWord) {
    if (read_slot(vector) == start)
      return std::pair(ComputedWord{start, vector}, ComputedWord{read_slot(vector + kWord), vector + kWord});
  }
  return std::nullopt;
}

}  // namespace

std::optional<VectorSize> size_of_vector(Interval block, Name name) {
  const TracedSource* source = sources_of(name).only();
  const std::span<const Frame> frames = ActiveCall::current->path().frames;
  if (source == nullptr || !source->origin->vector || source->frame + 1 >= frames.size() || is_under_valgrind())
    return std::nullopt;
  const protocol::VectorBounds& bounds = *source->origin->vector;
  const TypedMemory vector{{}, source->table, &bounds.vector, 0};
  if (bounds.is_empty) return VectorSize{{block.begin, block.begin}, vector.declaration(), bounds.vector.name, 0};
  std::optional<ComputedWord> begin = compute(bounds.begin, frames.subspan(source->frame));
  std::optional<ComputedWord> end = compute(bounds.end, frames.subspan(source->frame));
  if (begin && end && bounds.is_outer) {
    const auto inner = find_inner_vector({begin->value, end->value}, block.begin);
    if (!inner) return std::nullopt;
    std::tie(begin, end) = *inner;
  }
  if (!begin || !end || begin->value != block.begin || end->value < block.begin || end->value > block.end)
    return std::nullopt;
  const bool lasts =
      end->slot != 0 && (frame_holding(end->slot) || watch_heap_block(end->slot) || may_be_static(end->slot));
  return VectorSize{{begin->value, end->value},
                    vector.declaration(),
                    bounds.vector.name + (bounds.is_outer ? "[]" : ""),
                    lasts ? end->slot : 0};
}

}  // namespace strictmpi::checks
