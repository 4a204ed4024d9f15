#include "checks/variables/scalar_position.h"

#include <absl/strings/str_cat.h>

#include "generated/catalogue.h"

namespace strictmpi::checks {
namespace {

using protocol::Type;

// The access path to a scalar, such as "cells[2].id". A Fortran path has no indices, since the bounds are not kept:
// "cells%id".
struct Path {
  void add_type(const Type& type) {
    nesting.types.push_back(type.name);
    nesting.has_array |= type.form == Type::Form::kArray || type.name.starts_with("array<");
  }
  void add_index(Count index) {
    if (!is_fortran) absl::StrAppend(&text, "[", index, "]");
  }
  void add_member(const std::string& name) {
    if (name.empty()) return;
    absl::StrAppend(&text, is_fortran ? "%" : ".", name);
    if (!nesting.has_array) nesting.array_member = name;
  }

  std::string text;
  bool is_fortran;
  Nesting nesting = {};
};

// Finds the scalar at `offset` in `type`. Each step is appended to `path` unless that is null.
ScalarPosition descend(const std::vector<Type>& types, const Type& type, Count offset, Path* path) {
  if (path != nullptr) path->add_type(type);
  if (type.form == Type::Form::kArray) {
    const Type& element = types[type.element];
    if (path != nullptr) path->add_index(offset / element.bytes);
    ScalarPosition position = descend(types, element, offset % element.bytes, path);
    if (element.form != Type::Form::kRecord) position = {position.scalar, position.offset, type.bytes - offset, true};
    return position;
  }
  if (type.form != Type::Form::kRecord) return {&type, offset, type.bytes - offset};

  // Members can overlap: a base class can be empty, or hold the next member in its padding.
  for (const Type::Member& member : type.members) {
    const Type& inner = types[member.type];
    if (offset < member.offset || offset >= member.offset + inner.bytes) continue;
    const ScalarPosition position = descend(types, inner, offset - member.offset, nullptr);
    if (position.scalar == nullptr) continue;
    if (path == nullptr) return position;
    path->add_member(member.name);
    return descend(types, inner, offset - member.offset, path);
  }
  return {};
}

ScalarPosition scalar_with_path(const TypedMemory& typed, Address address, Path* path) {
  const Type& type = typed.table->types[typed.type];
  const Count offset = address - typed.memory.begin;
  const bool is_indexed = typed.type != typed.variable->type || !typed.variable->dimensions.empty();
  if (path != nullptr && is_indexed) path->add_index(offset / type.bytes);
  ScalarPosition position = descend(typed.table->types, type, offset % type.bytes, path);
  if (is_indexed && type.form != Type::Form::kRecord)
    position = {position.scalar, position.offset, typed.memory.end - address, true};
  return position;
}

}  // namespace

Nesting nesting_at(const TypedMemory& typed, Address address) {
  Path path{"", false};
  path.nesting.has_array = !typed.variable->dimensions.empty();
  scalar_with_path(typed, address, &path);
  return std::move(path.nesting);
}

ScalarPosition scalar_at(const TypedMemory& typed, Address address) {
  return scalar_with_path(typed, address, nullptr);
}

std::string describe_scalar_at(const TypedMemory& typed, Address address) {
  Path path{typed.variable->name, typed.variable->is_fortran};
  const ScalarPosition position = scalar_with_path(typed, address, &path);
  if (position.scalar == nullptr) return phrase::padding_in(path.text);
  const std::string whole = phrase::of_type(path.text, position.scalar->name);
  return position.offset == 0 ? whole : phrase::byte_of(position.offset, whole);
}

}  // namespace strictmpi::checks
