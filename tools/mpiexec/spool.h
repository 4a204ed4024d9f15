// Temporary files that hold a job's input and output while it is explored, so that they take no memory.
#pragma once

#include <string>

#include "runtime/base/descriptor.h"
#include "runtime/base/types.h"

namespace strictmpi::mpiexec {

// The file has no name, and is made on first use. The functions throw std::system_error.
class Spool {
 public:
  void append(std::string_view bytes);
  // Returns fewer bytes at the end.
  std::string read(Count offset, Count bytes) const;

  // Nothing more will be appended.
  bool is_complete = false;

 private:
  Descriptor file_;
  Count size_ = 0;
};

// What the ranks have written to both streams, in the order in which it came.
class SavedOutput {
 public:
  void add(int stream, std::string_view text);
  // Writes it all to our own streams.
  void show() const;

 private:
  Spool spool_;
};

}  // namespace strictmpi::mpiexec
