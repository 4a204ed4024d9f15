#pragma once

#include "api/c/arguments.h"

namespace strictmpi::api {

// Between Fortran and the C entry points, an integer travels in the place of a pointer.
inline AttributeValue as_stored_by(bool is_fortran, void* raw) {
  return is_fortran ? AttributeValue::of_integer(address_of(raw)) : AttributeValue{raw};
}

inline void* as_seen_by(bool is_fortran, const AttributeValue& value) {
  return is_fortran ? pointer_to(value.as_integer()) : value.pointer;
}

Keyval& keyval_to_delete(int raw, const Attributed& owner, Name name);

// One that has been freed already is no worse for it, as long as attributes keep it.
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
