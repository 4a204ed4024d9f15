// A rank's end of its ChoiceRing (protocol/choices.h).
#pragma once

#include "runtime/protocol/choices.h"
#include "runtime/transport/job_memory.h"

namespace strictmpi {

class ChoiceWriter {
 public:
  // Makes the ring, and announces it in the rank's slot.
  ChoiceWriter();

  // Waits for the monitor if the ring is full.
  void write(const protocol::Choice& choice);
  Count written() const { return written_; }

 private:
  void make_room();

  Mapping mapping_;
  protocol::ChoiceRing* ring_;
  Count written_ = 0;
};

}  // namespace strictmpi
