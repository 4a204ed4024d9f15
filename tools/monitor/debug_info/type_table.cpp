#include "monitor/debug_info/type_table.h"

#include <absl/strings/str_cat.h>
#include <absl/strings/str_join.h>

namespace strictmpi::monitor {
namespace {

using protocol::Type;
using Form = Type::Form;

bool is_pointer(Dwarf_Die type) {
  const int tag = tag_of(type);
  return tag == DW_TAG_pointer_type || tag == DW_TAG_reference_type || tag == DW_TAG_rvalue_reference_type;
}

// Returns nullopt unless the bound is a constant. Only a negative bound is encoded with a sign.
std::optional<Count> bound_of(Dwarf_Die subrange, unsigned which) {
  Dwarf_Attribute attribute;
  Dwarf_Sword value = 0;
  if (dwarf_whatform(dwarf_attr(&subrange, which, &attribute)) != DW_FORM_sdata)
    return number_attribute(subrange, which);
  dwarf_formsdata(&attribute, &value);
  return value;
}

// `inner` is what is declared, with the parts of its type that bind more tightly.
std::string declarator(std::optional<Dwarf_Die> type, const std::string& inner) {
  auto named = [&](const std::string& name) { return inner.empty() ? name : absl::StrCat(name, " ", inner); };
  if (!type) return named("void");
  const std::optional<Dwarf_Die> next = referred_to(*type, DW_AT_type);
  if (is_pointer(*type)) return declarator(next, (tag_of(*type) == DW_TAG_pointer_type ? "*" : "&") + inner);
  if (tag_of(*type) == DW_TAG_array_type) {
    std::string indexed = inner.starts_with('*') ? "(" + inner + ")" : inner;
    for (const Dwarf_Die range : children_of(*type)) {
      const std::optional<Count> length = length_of(range);
      absl::StrAppend(&indexed, "[", length ? std::to_string(*length) : "", "]");
    }
    return declarator(next, indexed);
  }
  const std::string name = string_attribute(*type, DW_AT_name);
  if (!name.empty()) return named(name);
  return tag_of(*type) == DW_TAG_structure_type ? named("struct {...}") : declarator(next, inner);
}

std::optional<Count> lower_bound_of(Dwarf_Die subrange) {
  Dwarf_Attribute attribute;
  if (dwarf_attr(&subrange, DW_AT_lower_bound, &attribute) == nullptr) return is_in_fortran(subrange) ? 1 : 0;
  return bound_of(subrange, DW_AT_lower_bound);
}

std::string fortran_declaration(Dwarf_Die variable) {
  std::optional<Dwarf_Die> type = plain_type_of(variable);
  std::vector<std::string> bounds;
  if (type && tag_of(*type) == DW_TAG_array_type) {
    for (const Dwarf_Die range : children_of(*type)) {
      const std::optional<Count> lower = lower_bound_of(range);
      const std::optional<Count> upper = bound_of(range, DW_AT_upper_bound);
      bounds.push_back(!lower || !upper ? ":" : lower == 1 ? absl::StrCat(*upper) : absl::StrCat(*lower, ":", *upper));
    }
    type = plain_type_of(*type);
  }
  std::string name = type ? string_attribute(*type, DW_AT_name) : "";
  if (type && tag_of(*type) == DW_TAG_structure_type) name = "type(" + name + ")";
  if (type && tag_of(*type) == DW_TAG_string_type) name = absl::StrCat("character(", bytes_of(*type), ")");
  const std::string shape = bounds.empty() ? "" : "(" + absl::StrJoin(bounds, ",") + ")";
  return absl::StrCat(name, " :: ", string_attribute(variable, DW_AT_name), shape);
}

Type storage(Count bytes) {
  return {Form::kStorage, "", bytes};
}

// A pointer without a type is a type(c_ptr).
bool is_indirect(Dwarf_Die type) {
  return has_descriptor(type) || (is_pointer(type) && plain_type_of(type));
}

Type::Member first_indirect_component(Dwarf_Die type) {
  if (tag_of(type) != DW_TAG_structure_type) return {};
  for (const Dwarf_Die member : children_of(type)) {
    const std::optional<Dwarf_Word> offset = number_attribute(member, DW_AT_data_member_location);
    const std::optional<Dwarf_Die> inner = plain_type_of(member);
    if (!offset || !inner) continue;
    Type::Member own{string_attribute(member, DW_AT_name), static_cast<Count>(*offset)};
    // The compiler's own components, such as those of a polymorphic variable, begin with an underscore.
    if (own.name.starts_with('_')) return {};
    if (is_indirect(*inner)) return own;
    const Type::Member nested = first_indirect_component(*inner);
    if (!nested.name.empty()) return {own.name + "%" + nested.name, own.offset + nested.offset};
  }
  return {};
}

// Returns the length of the last member, if that is an array. Old code writes a flexible array member with one element.
std::optional<Count> length_of_tail(const std::vector<Dwarf_Die>& members) {
  std::optional<Dwarf_Die> tail = members.empty() ? std::nullopt : plain_type_of(members.back());
  if (!tail || tag_of(*tail) != DW_TAG_array_type) return std::nullopt;
  const std::vector<Dwarf_Die> ranges = children_of(*tail);
  return ranges.empty() ? 0 : length_of(ranges.front()).value_or(0);
}

}  // namespace

std::optional<Dwarf_Die> plain_type_of(Dwarf_Die die) {
  std::optional<Dwarf_Die> type = referred_to(die, DW_AT_type);
  return type && dwarf_peel_type(&*type, &*type) == 0 ? type : std::nullopt;
}

Count bytes_of(Dwarf_Die type) {
  Dwarf_Word bytes = 0;
  if (has_descriptor(type)) return 0;
  return dwarf_aggregate_size(&type, &bytes) == 0 ? std::max<Count>(static_cast<Count>(bytes), 0) : 0;
}

std::string declaration_of(Dwarf_Die variable) {
  if (is_in_fortran(variable)) return fortran_declaration(variable);
  return declarator(referred_to(variable, DW_AT_type), string_attribute(variable, DW_AT_name));
}

std::optional<std::string> pointee_of(Dwarf_Die variable) {
  const std::optional<Dwarf_Die> pointer = plain_type_of(variable);
  if (!pointer || !is_pointer(*pointer)) return std::nullopt;
  std::optional<Dwarf_Die> pointee = plain_type_of(*pointer);
  while (pointee && tag_of(*pointee) == DW_TAG_array_type) pointee = plain_type_of(*pointee);
  const bool is_untyped = !pointee || (bytes_of(*pointee) == 1 && tag_of(*pointee) == DW_TAG_base_type);
  return is_untyped ? "" : declarator(pointee, "");
}

std::optional<Count> length_of(Dwarf_Die subrange) {
  if (const std::optional<Dwarf_Word> count = number_attribute(subrange, DW_AT_count)) return *count;
  const std::optional<Count> first = lower_bound_of(subrange);
  const std::optional<Count> last = bound_of(subrange, DW_AT_upper_bound);
  return first && last ? std::optional(*last - *first + 1) : std::nullopt;
}

bool has_descriptor(Dwarf_Die type) {
  return has_attribute(type, DW_AT_data_location);
}

bool is_in_known_language(Dwarf_Die die) {
  // The following language codes are newer than libdw's header.
  constexpr Dwarf_Word kCxx17 = 0x2a;
  constexpr Dwarf_Word kCxx20 = 0x2b;
  constexpr Dwarf_Word kC17 = 0x2c;
  Dwarf_Die unit;
  switch (number_attribute(*dwarf_diecu(&die, &unit, nullptr, nullptr), DW_AT_language).value_or(0)) {
    case DW_LANG_C89:
    case DW_LANG_C:
    case DW_LANG_C99:
    case DW_LANG_C11:
    case kC17:
    case DW_LANG_C_plus_plus:
    case DW_LANG_C_plus_plus_03:
    case DW_LANG_C_plus_plus_11:
    case DW_LANG_C_plus_plus_14:
    case kCxx17:
    case kCxx20:
      return true;
    default:
      return is_in_fortran(die);
  }
}

int TypeTable::add(Type type) {
  types_.push_back(std::move(type));
  return static_cast<int>(types_.size()) - 1;
}

int TypeTable::add_type_of(Dwarf_Die holder) {
  const std::optional<Dwarf_Die> type = plain_type_of(holder);
  return type ? add_plain(*type) : add(storage(0));
}

int TypeTable::add_plain(Dwarf_Die type) {
  if (const auto known = known_.find(type.addr); known != known_.end()) return known->second;
  Type described = describe(type);
  described.name = declarator(type, "");
  if (is_in_fortran(type)) described.indirect_component = first_indirect_component(type);
  return known_[type.addr] = add(std::move(described));
}

int TypeTable::add_type_of_variable(Dwarf_Die variable) {
  const int plain = add_type_of(variable);
  std::optional<Dwarf_Die> holder = plain_type_of(variable);
  if (!holder || !is_pointer(*holder)) return plain;
  // A pointer to rows counts as a pointer to their elements, since the length of a row may not be a constant.
  const std::optional<Dwarf_Die> rows = plain_type_of(*holder);
  const int pointee = rows && tag_of(*rows) == DW_TAG_array_type ? add_element_of(*rows) : add_type_of(*holder);
  if (types_[pointee].bytes == 0) return plain;
  Type pointer = types_[plain];
  pointer.element = pointee;
  return add(std::move(pointer));
}

int TypeTable::add_pointer_to_elements_of(Dwarf_Die variable) {
  const Dwarf_Die type = plain_type_of(variable).value();
  const int element = tag_of(type) == DW_TAG_array_type ? add_element_of(type) : add_type_of(variable);
  // gfortran describes type(*) as a pointer.
  const bool is_known = types_[element].bytes > 0 && types_[element].form != Form::kPointer;
  return add({Form::kPointer, "", sizeof(void*), is_known ? element : Type::kNone});
}

int TypeTable::add_element_of(Dwarf_Die array) {
  const int element = add_type_of(array);
  return types_[element].form == Form::kCharacter ? add(storage(1)) : element;
}

Type TypeTable::describe(Dwarf_Die type) {
  if (is_pointer(type)) {
    // Following every pointer would take in all of a program's types.
    const std::optional<Dwarf_Die> pointee = plain_type_of(type);
    const bool points_to_number = pointee && tag_of(*pointee) == DW_TAG_base_type;
    return {Form::kPointer, "", sizeof(void*), points_to_number ? add_type_of(type) : Type::kNone};
  }
  switch (tag_of(type)) {
    case DW_TAG_base_type:
      return describe_number(type);
    case DW_TAG_enumeration_type:
      return {bytes_of(type) == 1 ? Form::kCharacter : Form::kInteger, "", bytes_of(type)};
    case DW_TAG_array_type:
      return describe_array(type);
    case DW_TAG_structure_type:
    case DW_TAG_class_type:
      return describe_record(type);
    default:
      return storage(bytes_of(type));
  }
}

Type TypeTable::describe_number(Dwarf_Die type) {
  const Count bytes = bytes_of(type);
  switch (number_attribute(type, DW_AT_encoding).value_or(0)) {
    case DW_ATE_signed_char:
    case DW_ATE_unsigned_char:
    case DW_ATE_UTF:
      return {bytes == 1 ? Form::kCharacter : Form::kInteger, "", bytes};
    case DW_ATE_boolean:
      return {Form::kInteger, "", bytes};
    case DW_ATE_signed:
      return {Form::kSigned, "", bytes};
    case DW_ATE_unsigned:
      return {Form::kUnsigned, "", bytes};
    case DW_ATE_float:
      return {Form::kFloat, "", bytes};
    case DW_ATE_complex_float:
      return {Form::kArray, "", bytes, add({Form::kFloat, string_attribute(type, DW_AT_name), bytes / 2})};
    default:
      return storage(bytes);
  }
}

Type TypeTable::describe_array(Dwarf_Die type) {
  // The type of a vector register says nothing of what is in it.
  if (has_attribute(type, DW_AT_GNU_vector) || has_descriptor(type)) return storage(bytes_of(type));
  int element = add_element_of(type);
  std::vector<Dwarf_Die> ranges = children_of(type);
  if (is_in_fortran(type)) std::ranges::reverse(ranges);
  Type array = storage(0);
  for (; !ranges.empty(); ranges.pop_back()) {
    array = {Form::kArray, "", length_of(ranges.back()).value_or(0) * types_[element].bytes, element};
    if (array.bytes <= 0) return storage(0);
    if (ranges.size() > 1) element = add(array);
  }
  return array;
}

Type TypeTable::describe_record(Dwarf_Die type) {
  std::vector<Dwarf_Die> members = children_of(type);
  std::erase_if(members, [](Dwarf_Die member) {
    return (tag_of(member) != DW_TAG_member && tag_of(member) != DW_TAG_inheritance) ||
           has_attribute(member, DW_AT_declaration);
  });
  const std::optional<Count> tail = length_of_tail(members);
  if (tail == 0) return storage(is_in_fortran(type) ? bytes_of(type) : 0);

  Type record{Form::kRecord, "", bytes_of(type)};
  const bool is_max_align_t =
      !members.empty() && string_attribute(members[0], DW_AT_name).find("_max_align_") != std::string::npos;
  if ((tail == 1 && !is_in_fortran(type)) || is_max_align_t) return storage(record.bytes);
  for (const Dwarf_Die member : members) {
    const std::optional<Dwarf_Word> offset = number_attribute(member, DW_AT_data_member_location);
    const int inner = add_type_of(member);
    if (!offset || types_[inner].bytes == 0 || has_attribute(member, DW_AT_bit_size)) return storage(record.bytes);
    record.members.push_back({string_attribute(member, DW_AT_name), static_cast<Count>(*offset), inner});
  }
  return record;
}

}  // namespace strictmpi::monitor
