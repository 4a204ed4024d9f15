#include "runtime/datatypes/buffer.h"

#include <array>
#include <cstring>

#include "runtime/datatypes/datatype.h"
#include "runtime/datatypes/runs.h"

namespace strictmpi {

Buffer Buffer::of_bytes(const void* data, Count bytes) {
  return {address_of(data), bytes, byte_datatype().layout};
}

Buffer Buffer::slice(Count first, Count length) const {
  if (length == 0) return {address, 0, layout};
  if (layout->slicer()) return {address, 1, layout->slicer()(first, length)};
  return {checked_add(address, checked_multiply(first, layout->extent())), length, layout};
}

[[gnu::noinline]] void Buffer::pack_with_gaps(Count offset, Count length, std::byte* to) const {
  for_each_run(*layout, address, offset, length, [to](Address run, Count bytes) mutable {
    copy_run(to, pointer_to(run), bytes);
    to += bytes;
  });
}

[[gnu::noinline]] void Buffer::unpack_with_gaps(Count offset, Count length, const std::byte* from) const {
  for_each_run(*layout, address, offset, length, [from](Address run, Count bytes) mutable {
    copy_run(pointer_to(run), from, bytes);
    from += bytes;
  });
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
  if (model.bytes() == 0) return {nullptr, model};
  // A user's operation may assign whole structs, so the padding must exist too, and be aligned as in the model.
  constexpr Count kAlignment = alignof(std::max_align_t);
  const Layout& layout = *model.layout;
  const Interval data = layout.data(model.count);
  const Count padding = std::clamp<Count>(layout.extent() - layout.data().length(), 0, 4096);
  const Count margin = round_up(padding, kAlignment) + kAlignment;
  Memory memory = allocate(checked_add(data.length(), 2 * margin));
  const Address base = address_of(memory.get()) + margin - round_up(data.begin, kAlignment);
  return {std::move(memory), {base, model.count, model.layout}};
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
