// Working memory for a collective. A few large blocks are cached for the next collective, since the system would hand
// out fresh pages each time, and faulting those in takes longer than a reduction does.
#pragma once

#include "runtime/datatypes/buffer.h"

namespace strictmpi {

class Scratch {
 public:
  Scratch() = default;
  Scratch(const Scratch&) = delete;
  ~Scratch() {
    if (!blocks_.empty()) give_back();
  }

  Buffer shaped_like(const Buffer& model);

  struct Block {
    Memory memory;
    Count bytes;
  };

 private:
  void give_back();

  std::vector<Block> blocks_;
};

}  // namespace strictmpi
