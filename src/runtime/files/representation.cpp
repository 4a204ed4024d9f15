#include "runtime/files/representation.h"

#include <algorithm>
#include <deque>

#include "runtime/base/no_destructor.h"
#include "runtime/datatypes/arrays.h"
#include "runtime/datatypes/constructors.h"
#include "runtime/datatypes/external32.h"

namespace strictmpi {
namespace {

// Returns the buffer's elements that a conversion covers. A conversion always begins at the start of an element.
Buffer elements_of(const Conversion& conversion) {
  // A scattered layout is a single element.
  if (conversion.data.layout->slicer()) return conversion.data;
  const Count items_each = conversion.data.layout->elements();
  return conversion.data.slice(conversion.first_item / items_each, round_up(conversion.items, items_each) / items_each);
}

Representation external32() {
  return {"external32", [](const Basic& type) { return Count{type.parts()} * type.external_bytes; },
          [](const Conversion& each) { unpack_external32(elements_of(each), each.in_file); },
          [](const Conversion& each) { pack_external32(elements_of(each), address_of(each.in_file.data()), 0); }};
}

struct Representations {
  std::deque<Representation> all = {{"native"}, {"internal"}, external32()};
};

DistributedArray distributed_array(const Recipe& recipe) {
  std::vector<Distribution> distributions;
  for (const Count value : recipe.arguments[2].values) distributions.push_back(static_cast<Distribution>(value));
  return {recipe.values_of(1), distributions, recipe.values_of(3), recipe.values_of(4)};
}

// Repeats the constructor call that the recipe records, with `parts` in place of its datatypes.
Ref<Datatype> rebuild_type(const Recipe& recipe, const Datatypes& parts) {
  using enum Combiner;
  auto argument = [&](int index) { return recipe.values_of(index); };
  const Combiner combiner = recipe.combiner;
  const bool is_in_bytes = combiner == kHvector || combiner == kHindexed || combiner == kHindexedBlock;
  const Measured measured = is_in_bytes ? Measured::kInBytes : Measured::kInExtents;
  switch (combiner) {
    case kContiguous:
      return type_contiguous(argument(0)[0], *parts[0]);
    case kVector:
    case kHvector:
      return type_vector(measured, argument(0)[0], argument(0)[1], argument(1)[0], *parts[0]);
    case kIndexed:
    case kHindexed:
      return type_indexed(measured, argument(1), argument(2), *parts[0]);
    case kIndexedBlock:
    case kHindexedBlock:
      return type_indexed_block(measured, argument(0)[1], argument(1), *parts[0]);
    case kStruct:
      return type_struct(argument(1), argument(2), parts);
    case kSubarray:
      return type_subarray(argument(1), argument(2), argument(3), static_cast<Order>(argument(4)[0]), *parts[0]);
    case kDarray:
      return type_darray(argument(0)[0], argument(0)[1], distributed_array(recipe), static_cast<Order>(argument(5)[0]),
                         *parts[0]);
    case kResized:
      return type_resized(*parts[0], argument(0)[0], argument(0)[1]);
    default:
      return parts[0];
  }
}

// Rebuilds a type as it lies in a file. Runs of bytes replace the predefined types, which have no alignment in a file.
Ref<Datatype> in_file(Datatype& type, const Representation& representation) {
  if (type.is_predefined()) return type_contiguous(representation.packed_size(*type.layout), byte_datatype());
  Datatypes parts;
  for (const Ref<Datatype>& part : type.recipe.types) parts.push_back(in_file(*part, representation));
  return rebuild_type(type.recipe, parts);
}

}  // namespace

LayoutRef Representation::layout_of(Datatype& type) const {
  return is_native() ? type.layout : in_file(type, *this)->layout;
}

Count Representation::packed_size(const Layout& layout) const {
  if (is_native() || layout.size() == 0) return layout.size();
  if (const Basic* basic = layout.as_basic()) return size_of(*basic);
  Count per_repeat = 0;
  for (const Layout::Block& block : layout.block_list()) {
    per_repeat = checked_add(per_repeat, checked_multiply(block.length, packed_size(*block.element)));
  }
  return checked_multiply(per_repeat, layout.repeats());
}

Representation::Prefix Representation::prefix_of(const Layout& layout, Count bytes) const {
  const Count each = packed_size(layout);
  Prefix prefix{bytes / each * layout.elements(), bytes / each * each};
  if (layout.as_basic() != nullptr || prefix.bytes == bytes) return prefix;

  const Count repeats = (bytes - prefix.bytes) / (each / layout.repeats());
  prefix.items += repeats * (layout.elements() / layout.repeats());
  prefix.bytes += repeats * (each / layout.repeats());
  for (const Layout::Block& block : layout.block_list()) {
    const Count whole = block.length * packed_size(*block.element);
    const Prefix part = prefix_of(*block.element, std::min(whole, bytes - prefix.bytes));
    prefix = {prefix.items + part.items, prefix.bytes + part.bytes};
    if (part.bytes < whole) break;
  }
  return prefix;
}

const Representation& native_representation() {
  return singleton<Representations>().all.front();
}

const Representation* find_representation(std::string_view name) {
  const auto& all = singleton<Representations>().all;
  const auto found = std::ranges::find(all, name, &Representation::name);
  return found == all.end() ? nullptr : &*found;
}

void add_representation(Representation representation) {
  singleton<Representations>().all.push_back(std::move(representation));
}

}  // namespace strictmpi
