#include "monitor/debug_info/c_objects.h"

#include <algorithm>

#include "monitor/brackets.h"
#include "monitor/debug_info/type_table.h"

namespace strictmpi::monitor {
namespace {

bool is_reference(Dwarf_Die type) {
  return tag_of(type) == DW_TAG_reference_type || tag_of(type) == DW_TAG_rvalue_reference_type;
}

std::optional<CObject> behind_pointer(CObject object) {
  const std::optional<Dwarf_Die> pointee = plain_type_of(object.type);
  if (!pointee) return std::nullopt;
  object.type = *pointee;
  object.is_declared = object.is_in_variable = object.is_pointee_of_variable = false;
  object.vector.reset();
  if (object.path) object.path->push_back(0);
  return object;
}

// Gives the object the type of a variable, a member or a function's result.
std::optional<CObject> with_type_of(CObject object, Dwarf_Die holder) {
  const std::optional<Dwarf_Die> type = plain_type_of(holder);
  if (!type) return std::nullopt;
  object.type = *type;
  object.subscripts = 0;
  object.is_element = object.is_pointee_of_variable = false;
  object.vector.reset();
  return is_reference(*type) ? behind_pointer(std::move(object)) : object;
}

struct FoundMember {
  Dwarf_Die die;
  // There is no offset in a virtual base, for a static member, and in a union, whose members say nothing of what it
  // holds.
  std::optional<Count> offset;
};

// Returns the members with this name of the class, or else of its bases and its anonymous members.
std::vector<FoundMember> members_named(Dwarf_Die type, std::string_view name) {
  std::vector<FoundMember> own;
  std::vector<FoundMember> inherited;
  for (const Dwarf_Die child : is_class(type) ? children_of(type) : std::vector<Dwarf_Die>()) {
    const int tag = tag_of(child);
    const bool is_data = tag == DW_TAG_member || tag == DW_TAG_variable;
    if (!is_data && tag != DW_TAG_subprogram && tag != DW_TAG_inheritance) continue;
    const bool is_in_union = tag_of(type) == DW_TAG_union_type;
    const std::optional<Count> offset =
        is_in_union ? std::nullopt : number_attribute(child, DW_AT_data_member_location);
    const std::string own_name = template_name_of(child);
    if (own_name == name) own.push_back({child, offset});
    const std::optional<Dwarf_Die> inner = own_name.empty() ? plain_type_of(child) : std::nullopt;
    for (const FoundMember& each : inner ? members_named(*inner, name) : std::vector<FoundMember>())
      inherited.push_back({each.die, offset && each.offset ? std::optional(*offset + *each.offset) : std::nullopt});
  }
  return own.empty() ? inherited : own;
}

bool owns_its_elements(Dwarf_Die type) {
  return is_one_of(template_name_of(type), {"vector", "array", "valarray"});
}

}  // namespace

bool is_class(Dwarf_Die type) {
  return tag_of(type) == DW_TAG_structure_type || tag_of(type) == DW_TAG_class_type ||
         tag_of(type) == DW_TAG_union_type;
}

bool is_described_in_full(Dwarf_Die type) {
  return !has_attribute(type, DW_AT_declaration) && std::ranges::all_of(children_of(type), [](Dwarf_Die child) {
    const std::optional<Dwarf_Die> base = tag_of(child) == DW_TAG_inheritance ? plain_type_of(child) : std::nullopt;
    return !base || is_described_in_full(*base);
  });
}

bool is_void_pointer(const CObject& object) {
  return !object.is_address && tag_of(object.type) == DW_TAG_pointer_type && !plain_type_of(object.type);
}

std::optional<CObject> object_named(Dwarf_Die variable) {
  const std::string name = string_attribute(variable, DW_AT_name);
  return with_type_of({.type = {}, .text = name, .variable = variable, .declaration = variable}, variable);
}

std::optional<CObject> member_of(const CObject& object, std::string_view name) {
  const std::vector<FoundMember> found = members_named(object.type, name);
  if (object.is_address || found.size() != 1 || tag_of(found[0].die) == DW_TAG_subprogram) return std::nullopt;
  const auto [die, offset] = found[0];
  if (!offset) return std::nullopt;
  CObject member = object;
  member.text = object.text == "this" ? std::string(name) : object.text + "." + std::string(name);
  member.declaration = die;
  if (member.path) member.path->back() += *offset;
  return with_type_of(std::move(member), die);
}

std::optional<CObject> result_of(const CObject& object, std::string_view function) {
  std::optional<CObject> agreed;
  for (const auto& [die, offset] :
       object.is_address ? std::vector<FoundMember>() : members_named(object.type, function)) {
    std::optional<CObject> result = tag_of(die) == DW_TAG_subprogram ? with_type_of(object, die) : std::nullopt;
    if (result && tag_of(result->type) == DW_TAG_pointer_type && !is_reference(plain_type_of(die).value())) {
      result = behind_pointer(*result);
      if (result) result->is_address = true;
    }
    // A valarray's other subscripts give slices.
    const bool gives_slice =
        result && template_name_of(object.type) == "valarray" && is_class(plain_type_of(die).value());
    if (gives_slice) continue;
    // These two have an overload for each of the two iterators, which lead to the same elements.
    const bool may_differ = function == "begin" || function == "end";
    if (!result || (agreed && agreed->type.addr != result->type.addr && !may_differ)) return std::nullopt;
    if (!agreed) agreed = std::move(result);
  }
  if (!agreed) return std::nullopt;
  const bool gives_element =
      owns_its_elements(object.type) && is_one_of(function, {"data", "operator[]", "at", "front", "back"});
  const bool is_array = template_name_of(object.type) == "array";
  agreed->text += gives_element || function.starts_with("operator") ? "[]" : "." + std::string(function) + "()";
  agreed->is_element = gives_element || agreed->is_address || function == "operator[]";
  agreed->is_declared = gives_element && (!is_array || object.is_declared);
  agreed->is_in_variable = gives_element && is_array && object.is_in_variable;
  agreed->path.reset();
  const bool is_vector = template_name_of(object.type) == "vector" && bytes_of(object.type) == 3 * sizeof(void*);
  if (!gives_element || !is_vector || object.is_in_inner_vector) return agreed;
  agreed->is_in_inner_vector = object.vector.has_value();
  agreed->vector = object.vector ? object.vector : object.path;
  return agreed;
}

std::optional<CObject> dereference(const CObject& object, std::string_view function) {
  const bool is_subscript = function == "operator[]";
  std::optional<CObject> result = object;
  if (object.is_address) {
    result->is_address = false;
  } else if (is_class(object.type)) {
    result = result_of(object, function);
    return result && function == "operator->" ? dereference(*result, function) : result;
  } else if (tag_of(object.type) == DW_TAG_pointer_type) {
    result = behind_pointer(object);
    if (!result) return std::nullopt;
    result->is_pointee_of_variable =
        object.is_in_variable && object.declaration.addr == object.variable.addr && !object.is_element;
    result->is_element = true;
    if (function != "operator->") result->text += "[]";
  } else if (tag_of(object.type) == DW_TAG_array_type) {
    const std::optional<Dwarf_Die> element = plain_type_of(object.type);
    if (!element || has_attribute(object.type, DW_AT_GNU_vector)) return std::nullopt;
    if (++result->subscripts >= children_of(object.type).size()) {
      result->type = *element;
      result->subscripts = 0;
    }
    result->is_element = true;
    result->text += "[]";
  } else {
    return std::nullopt;
  }
  if (is_subscript) result->path.reset();
  return result;
}

CObject first_element_of(CObject object) {
  while (tag_of(object.type) == DW_TAG_array_type) {
    const std::optional<CObject> element = dereference(object, "operator[]");
    if (!element) break;
    object = *element;
  }
  return object;
}

}  // namespace strictmpi::monitor
