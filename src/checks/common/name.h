// Names the parameter, or the element of an array parameter, that a check is about. A Name is cheap to pass, and is
// formatted only for a finding.
#pragma once

#include <string>

#include "runtime/calls/call.h"

namespace strictmpi::checks {

// A parameter as a finding spells it: "dest", "ranks[2]" or "ranges[0][1]", and in Fortran "ranks(3)" or "ranges(2,1)".
class Name {
 public:
  Name(const char* parameter) : parameter_(parameter) {}

  const char* parameter() const { return parameter_; }

  Name operator[](Count index) const {
    Name element = *this;
    (row_ < 0 ? element.row_ : element.column_) = static_cast<int>(index);
    return element;
  }

  STRICTMPI_RARE std::string text() const {
    std::string text = parameter_;
    if (row_ >= 0 && fortran_call() != nullptr) {
      return text + "(" + (column_ >= 0 ? std::to_string(column_ + 1) + "," : "") + std::to_string(row_ + 1) + ")";
    }
    for (const int index : {row_, column_}) {
      if (index >= 0) text += "[" + std::to_string(index) + "]";
    }
    return text;
  }

 private:
  const char* parameter_;
  int row_ = -1;
  int column_ = -1;
};

}  // namespace strictmpi::checks
