// Reads and writes handles in the program's memory, in the representation of the calling language.
#pragma once

#include "api/c/integer_handles.h"
#include "checks/arguments/values.h"

namespace strictmpi::api {

using checks::Name;

// The place where the program keeps one handle or an array of them. In a call from Fortran, handles are ints, whatever
// `Raw` is.
template <class Raw>
class HandleCells {
 public:
  HandleCells() = default;
  // This constructor is for a pointer that has already been validated.
  explicit HandleCells(const Raw* first) : first_(address_of(first)), is_from_fortran_(fortran_call() != nullptr) {}
  HandleCells(const Raw* only, Name name) : HandleCells(only) {
    if (are_ints()) {
      checks::pointer(pointer_to<int>(first_), name);
    } else {
      checks::pointer(only, name);
    }
  }
  HandleCells(const Raw* first, Count length, Name name) : HandleCells(first) {
    if (are_ints()) {
      checks::array(pointer_to<int>(first_), length, name);
    } else {
      checks::array(first, length, name);
    }
  }

  Word operator[](Count index) const {
    return to_word(are_ints() ? handle_from_int<Raw>(pointer_to<int>(first_)[index]) : pointer_to<Raw>(first_)[index]);
  }

  void set(Count index, Word handle) const {
    if (are_ints()) {
      pointer_to<int>(first_)[index] = handle_to_int(from_word<Raw>(handle));
    } else {
      pointer_to<Raw>(first_)[index] = from_word<Raw>(handle);
    }
  }

 private:
  bool are_ints() const { return std::is_same_v<Raw, int> || unlikely(is_from_fortran_); }

  Address first_ = 0;
  bool is_from_fortran_ = false;
};

}  // namespace strictmpi::api
