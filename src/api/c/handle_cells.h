#pragma once

#include "api/c/words.h"
#include "checks/arguments/values.h"

namespace strictmpi::api {

using checks::Name;

// Where the program keeps one handle or an array of them. In a call from Fortran they are ints, whatever `Raw` is.
template <class Raw>
class HandleCells {
 public:
  HandleCells() = default;
  // For those that have been validated.
  explicit HandleCells(const Raw* first)
      : first_(address_of(first)), are_ints_(std::is_same_v<Raw, int> || fortran_call() != nullptr) {}
  HandleCells(const Raw* first, Count length, Name name) : HandleCells(first) {
    if (are_ints_) {
      checks::array(pointer_to<int>(first_), length, name);
    } else {
      checks::array(first, length, name);
    }
  }

  Word operator[](Count index) const {
    return are_ints_ ? pointer_to<int>(first_)[index] : to_word(pointer_to<Raw>(first_)[index]);
  }

  void set(Count index, Word handle) const {
    if (are_ints_) {
      pointer_to<int>(first_)[index] = static_cast<int>(handle);
    } else {
      pointer_to<Raw>(first_)[index] = from_word<Raw>(handle);
    }
  }

 private:
  Address first_ = 0;
  bool are_ints_ = false;
};

}  // namespace strictmpi::api
