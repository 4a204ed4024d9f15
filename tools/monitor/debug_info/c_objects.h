// The objects that expressions of C and C++ designate, and the operations that lead from one to another. Containers and
// smart pointers need no special knowledge, since debug information has the return types of their member functions.
#pragma once

#include "monitor/debug_info/dies.h"
#include "runtime/base/types.h"

namespace strictmpi::monitor {

// A place, as the offset in a variable, and then the offset after each pointer that is followed.
using PointerPath = std::vector<Count>;

struct CObject {
  // The type has no typedefs, qualifiers or references.
  Dwarf_Die type;
  // How many of an array type's dimensions have been subscripted.
  std::size_t subscripts = 0;
  std::string text;
  // The variable that the expression begins with, and the last variable or member that it names.
  Dwarf_Die variable;
  Dwarf_Die declaration;

  // The expression is the object's address, and not the object.
  bool is_address = false;
  // See protocol::View.
  bool is_element = false;
  bool is_declared = true;
  // The object is `variable` or a part of it.
  bool is_in_variable = true;
  // The object is what `variable` points to.
  bool is_pointee_of_variable = false;

  std::optional<PointerPath> path = PointerPath{0};
  // The place of the std::vector that the object is an element of.
  std::optional<PointerPath> vector = std::nullopt;
  // That vector's elements are vectors, and the object is an element of one of those.
  bool is_in_inner_vector = false;
};

// Each operation returns nullopt if it does not apply, or the debug information lacks a type.
std::optional<CObject> object_named(Dwarf_Die variable);
std::optional<CObject> member_of(const CObject& object, std::string_view name);
// `function` is the name of a member function or operator.
std::optional<CObject> result_of(const CObject& object, std::string_view function);
// `function` is the operator that a class would have for it: "operator[]", "operator*" or "operator->".
std::optional<CObject> dereference(const CObject& object, std::string_view function);

// Returns the object itself, or its first scalar or record if it is an array.
CObject first_element_of(CObject object);
// Whether all members of the class and its bases are known.
bool is_described_in_full(Dwarf_Die type);
bool is_class(Dwarf_Die type);
bool is_void_pointer(const CObject& object);

}  // namespace strictmpi::monitor
