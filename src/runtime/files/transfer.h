#pragma once

#include "runtime/files/file.h"

namespace strictmpi {

enum class Direction { kRead, kWrite };

// The data of a read or write.
struct FileData {
  File& file;
  Direction direction;
  Buffer buffer;
  Datatype& type;

  Count bytes_in_file() const {
    return checked_multiply(buffer.length(), file.view.representation->packed_size(*type.layout));
  }
};

// Returns how many of the buffer's bytes were moved, which is fewer than all at the end of the file.
Count transfer(const FileData& data, Count position);

}  // namespace strictmpi
