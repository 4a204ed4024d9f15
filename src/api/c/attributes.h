// Attribute caching at the C interface: keyval arguments, the predefined attributes, and the conversion of values
// between C, where an attribute is a pointer, and Fortran, where it is an integer.
#pragma once

#include "api/c/arguments.h"

namespace strictmpi::api {

// The Fortran bindings pass an attribute's integer to and from the C entry points in the place of a pointer.
inline AttributeValue as_stored_by(bool is_fortran, void* raw) {
  return is_fortran ? AttributeValue::of_integer(address_of(raw)) : AttributeValue{raw};
}

inline void* as_seen_by(bool is_fortran, const AttributeValue& value) {
  return is_fortran ? pointer_to(value.as_integer()) : value.pointer;
}

// Validates the keyval of an attribute to delete. A keyval that has been freed is accepted if `owner` still has a value
// for it.
Keyval& keyval_to_delete(int raw, const Attributed& owner, Name name);

// A keyval argument that the call frees. Freeing a keyval twice is reported but not refused, as long as attributes keep
// the keyval alive.
class KeyvalToFree {
 public:
  KeyvalToFree(int* slot, Kind owner, Name name);

  void release() const;

 private:
  int* slot_;
  Keyval* keyval_;
};

// Returns whether the object has a value for the keyval.
bool get_attribute(Attributed& object, const Keyval& keyval, PointerOut value);

}  // namespace strictmpi::api
