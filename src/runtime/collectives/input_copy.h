// A copy of the data that a nonblocking or persistent collective sends, taken as each run starts.
//
// Common MPIs read a small send buffer at once, so programs get away with changing it before the wait. The change is
// reported, but such a program must still compute what it does elsewhere, and a schedule reads its buffers only after
// the consistency round.
#pragma once

#include "runtime/datatypes/buffer.h"

namespace strictmpi {

class InputCopy {
 public:
  // The two operators return what the schedule is to read: the copy, or the original if that is large or in place.
  Buffer operator()(const Buffer& original);
  Buffers operator()(const Buffers& originals);

  // Copies the current contents of the originals.
  void take() const;

 private:
  // Returns how far the copies lie from the originals, or zero for no copies.
  Count make_room(std::span<const Buffer> originals);

  std::vector<Buffer> originals_;
  Memory memory_;
  Count distance_ = 0;
};

}  // namespace strictmpi
