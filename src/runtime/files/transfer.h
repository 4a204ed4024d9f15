// Transfers data between a buffer and a file, by pread and pwrite along the runs of the view, and converts it to or
// from the view's data representation. One read can span small gaps (data sieving), but a write never does. In atomic
// mode, a transfer holds a byte-range lock on the file.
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

// Transfers the data at `position` in the view. Returns how many of the buffer's bytes were transferred, which is fewer
// than all at the end of the file.
Count transfer(const FileData& data, Count position);

}  // namespace strictmpi
