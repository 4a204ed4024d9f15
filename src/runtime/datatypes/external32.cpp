#include "runtime/datatypes/external32.h"

#include <algorithm>
#include <bit>

#include "runtime/datatypes/numbers.h"

namespace strictmpi {
namespace {

static_assert(std::endian::native == std::endian::little);

void for_each_number(const Layout& layout, Address base, Count count, auto& visit) {
  if (layout.size() == 0) return;
  for (Count index = 0; index < count; ++index) {
    const Address start = base + index * layout.extent();
    if (const Basic* basic = layout.as_basic()) {
      for (int part = 0; part < basic->parts(); ++part)
        visit(*basic, pointer_to(start + part * size_of(basic->number)));
      continue;
    }
    for (Count repeat = 0; repeat < layout.repeats(); ++repeat) {
      for (const Layout::Block& block : layout.block_list()) {
        for_each_number(*block.element, start + repeat * layout.stride() + block.displacement, block.length, visit);
      }
    }
  }
}

void encode(const Basic& type, const std::byte* native, std::byte* external) {
  std::byte quad[sizeof(Quad)];
  if (type.number == Number::kLongDouble) {
    store(quad, static_cast<Quad>(load<long double>(native)));
    native = quad;
  }
  std::reverse_copy(native, native + type.external_bytes, external);
}

// In external32, any value but zero is true. C and gfortran accept only 1 as true.
void decode_logical(const Basic& type, const std::byte* external, std::byte* native) {
  const bool is_true = std::count(external, external + type.external_bytes, std::byte{0}) < type.external_bytes;
  std::fill_n(native, type.size(), std::byte{0});
  native[0] = is_true ? std::byte{1} : std::byte{0};
}

void decode(const Basic& type, const std::byte* external, std::byte* native) {
  if (type.category == Category::kLogical) return decode_logical(type, external, native);
  std::reverse_copy(external, external + type.external_bytes, native);
  if (type.number == Number::kLongDouble) store(native, static_cast<long double>(load<Quad>(native)));

  const bool is_negative = type.number == Number::kInt64 && external[0] >= std::byte{0x80};
  std::fill(native + type.external_bytes, native + size_of(type.number), is_negative ? std::byte{0xff} : std::byte{0});
}

}  // namespace

Count external32_size(const Layout& layout, Count count) {
  if (const Basic* basic = layout.as_basic()) {
    return checked_multiply(count, Count{basic->parts()} * basic->external_bytes);
  }
  Count per_repeat = 0;
  for (const Layout::Block& block : layout.block_list()) per_repeat += external32_size(*block.element, block.length);
  return checked_multiply(count, per_repeat * layout.repeats());
}

Count pack_external32(const Buffer& data, Address packed, Count position) {
  auto write = [&](const Basic& type, const std::byte* native) {
    encode(type, native, pointer_to(packed + position));
    position += type.external_bytes;
  };
  for_each_number(*data.layout, data.address, data.count, write);
  return position;
}

void unpack_external32(const Buffer& data, Bytes packed) {
  auto read = [&](const Basic& type, std::byte* native) {
    if (packed.empty()) return;
    decode(type, packed.data(), native);
    packed = packed.subspan(type.external_bytes);
  };
  for_each_number(*data.layout, data.address, data.count, read);
}

Count unpack_external32(const Buffer& data, Address packed, Count position) {
  const Count bytes = external32_size(*data.layout, data.count);
  unpack_external32(data, Bytes(pointer_to(packed + position), bytes));
  return position + bytes;
}

}  // namespace strictmpi
