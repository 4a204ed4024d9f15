#include "checks/variables/spot.h"

#include <absl/strings/str_cat.h>

#include "generated/catalogue.h"

namespace strictmpi::checks {
namespace {

using notice::Type;

// "cells[2].id". Fortran's has no indices, since its bounds are not kept: "cells%id".
struct Path {
  void add_index(Count index) {
    if (!is_fortran) absl::StrAppend(&text, "[", index, "]");
  }
  void add_member(const std::string& name) {
    if (!name.empty()) absl::StrAppend(&text, is_fortran ? "%" : ".", name);
  }

  std::string text;
  bool is_fortran;
};

// It adds the way down to any `path`.
Spot descend(const std::vector<Type>& types, const Type& type, Count offset, Path* path) {
  if (type.form == Type::Form::kArray) {
    const Type& element = types[type.element];
    if (path != nullptr) path->add_index(offset / element.bytes);
    Spot spot = descend(types, element, offset % element.bytes, path);
    if (element.form != Type::Form::kRecord) spot = {spot.scalar, spot.offset, type.bytes - offset, true};
    return spot;
  }
  if (type.form != Type::Form::kRecord) return {&type, offset, type.bytes - offset};

  // Members can overlap: an empty base class, or one in whose padding the next lies.
  for (const Type::Member& member : type.members) {
    const Type& inner = types[member.type];
    if (offset < member.offset || offset >= member.offset + inner.bytes) continue;
    const Spot spot = descend(types, inner, offset - member.offset, nullptr);
    if (spot.scalar == nullptr) continue;
    if (path == nullptr) return spot;
    path->add_member(member.name);
    return descend(types, inner, offset - member.offset, path);
  }
  return {};
}

Spot spot_with_path(const TypedMemory& typed, Address address, Path* path) {
  const Type& type = typed.table->types[typed.type];
  const Count offset = address - typed.memory.begin;
  const bool is_indexed = typed.type != typed.variable->type || !typed.variable->dimensions.empty();
  if (path != nullptr && is_indexed) path->add_index(offset / type.bytes);
  Spot spot = descend(typed.table->types, type, offset % type.bytes, path);
  if (is_indexed && type.form != Type::Form::kRecord)
    spot = {spot.scalar, spot.offset, typed.memory.end - address, true};
  return spot;
}

}  // namespace

Spot spot_at(const TypedMemory& typed, Address address) {
  return spot_with_path(typed, address, nullptr);
}

std::string describe_spot(const TypedMemory& typed, Address address) {
  Path path{typed.variable->name, typed.variable->is_fortran};
  const Spot spot = spot_with_path(typed, address, &path);
  if (spot.scalar == nullptr) return phrase::padding_in(path.text);
  const std::string whole = phrase::of_type(path.text, spot.scalar->name);
  return spot.offset == 0 ? whole : phrase::byte_of(spot.offset, whole);
}

}  // namespace strictmpi::checks
