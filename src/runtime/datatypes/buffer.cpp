#include "runtime/datatypes/buffer.h"

#include <array>
#include <cstring>

#include "runtime/datatypes/datatype.h"
#include "runtime/datatypes/runs.h"

namespace strictmpi {

namespace {

// A visitor for for_each_run() that packs the runs, or unpacks into them if `Byte` is const.
template <class Byte>
class RunCopier {
 public:
  explicit RunCopier(Byte* packed) : packed_(packed) {}

  void operator()(Address run, Count bytes) { copy_one(run, std::exchange(packed_, packed_ + bytes), bytes); }

  void equal_runs(Address first, Count bytes, Count stride, Count runs) {
    if (!copy_if_any_of<1, 2, 4, 8, 12, 16, 24, 32>(first, bytes, stride, runs)) copy_all(first, bytes, stride, runs);
  }

 private:
  [[gnu::always_inline]] static void copy_one(Address run, Byte* packed, Count bytes) {
    if constexpr (std::is_const_v<Byte>) {
      copy_run(pointer_to(run), packed, bytes);
    } else {
      copy_run(packed, pointer_to(run), bytes);
    }
  }

  [[gnu::always_inline]] void copy_all(Address first, Count bytes, Count stride, Count runs) {
    Byte* const packed = std::exchange(packed_, packed_ + runs * bytes);
#pragma GCC unroll 4
    for (Count run = 0; run < runs; ++run) copy_one(first + run * stride, packed + run * bytes, bytes);
  }

  // Each of `kLengths` gets a specialized loop, in which copying a run takes a few move instructions.
  template <Count... kLengths>
  bool copy_if_any_of(Address first, Count bytes, Count stride, Count runs) {
    return ((bytes == kLengths && (copy_all(first, kLengths, stride, runs), true)) || ...);
  }

  Byte* packed_;
};

}  // namespace

Buffer Buffer::of_bytes(const void* data, Count bytes) {
  return {address_of(data), bytes, byte_datatype().layout};
}

Buffer Buffer::slice(Count first, Count length) const {
  if (length == 0) return {address, 0, layout};
  if (layout->slicer()) return {address, 1, layout->slicer()(first, length)};
  return {checked_add(address, checked_multiply(first, layout->extent())), length, layout};
}

[[gnu::noinline]] void Buffer::pack_with_gaps(Count offset, Count length, std::byte* to) const {
  for_each_run(*layout, address, offset, length, RunCopier(to));
}

[[gnu::noinline]] void Buffer::unpack_with_gaps(Count offset, Count length, const std::byte* from) const {
  for_each_run(*layout, address, offset, length, RunCopier(from));
}

Buffer concatenate_buffers(std::span<const Buffer> parts) {
  std::vector<Layout::Block> blocks;
  blocks.reserve(parts.size());
  for (const Buffer& part : parts) blocks.push_back({part.address, part.count, part.layout});
  return {0, 1, Layout::blocks(std::move(blocks))};
}

void copy(const Buffer& from, const Buffer& to) {
  const Count bytes = std::min(from.bytes(), to.bytes());
  if (from.is_contiguous()) return to.unpack(0, bytes, pointer_to(from.start()));
  if (to.is_contiguous()) return from.pack(0, bytes, pointer_to(to.start()));

  std::array<std::byte, 4096> staging;
  for (Count offset = 0; offset < bytes; offset += std::ssize(staging)) {
    const Count length = std::min(bytes - offset, std::ssize(staging));
    from.pack(offset, length, staging.data());
    to.unpack(offset, length, staging.data());
  }
}

OwnedBuffer OwnedBuffer::packed_copy_of(const Buffer& original) {
  Memory memory = allocate(original.bytes());
  original.pack(0, original.bytes(), memory.get());
  Buffer buffer = Buffer::of_bytes(memory.get(), original.bytes());
  return {std::move(memory), std::move(buffer)};
}

OwnedBuffer OwnedBuffer::shaped_like(const Buffer& model) {
  Memory memory;
  Buffer buffer = place_like(model, [&](Count bytes) { return (memory = allocate(bytes)).get(); });
  return {std::move(memory), std::move(buffer)};
}

Buffer place_like(const Buffer& model, absl::FunctionRef<std::byte*(Count bytes)> get_memory) {
  if (model.bytes() == 0) return model;
  // A user's operation may assign whole structs, so the padding must exist too, and be aligned as in the model.
  constexpr Count kAlignment = alignof(std::max_align_t);
  const Layout& layout = *model.layout;
  const Interval data = layout.data(model.count);
  const Count padding = std::clamp<Count>(layout.extent() - layout.data().length(), 0, 4096);
  const Count margin = round_up(padding, kAlignment) + kAlignment;
  const std::byte* memory = get_memory(checked_add(data.length(), 2 * margin));
  return {address_of(memory) + margin - round_up(data.begin, kAlignment), model.count, model.layout};
}

Count pack_at(const Buffer& data, Address packed, Count position) {
  data.pack(0, data.bytes(), pointer_to(packed + position));
  return position + data.bytes();
}

Count unpack_at(const Buffer& data, Address packed, Count position) {
  data.unpack(0, data.bytes(), pointer_to(packed + position));
  return position + data.bytes();
}

}  // namespace strictmpi
