// The requests of MPI-IO reads and writes, in all their forms. A process transfers its own data as the request starts,
// even in a nonblocking call. A collective access then completes when all processes have transferred theirs.
#pragma once

#include "runtime/files/transfer.h"

namespace strictmpi {

// Where in the file an access begins, and whether it is collective.
struct Positioning {
  enum class Kind { kExplicit, kOwnPointer, kSharedPointer };

  static Positioning at(Count offset) { return {Kind::kExplicit, offset}; }
  static Positioning own_pointer() { return {Kind::kOwnPointer}; }
  static Positioning shared_pointer() { return {Kind::kSharedPointer}; }
  Positioning collective() const { return {kind, offset, true}; }

  Kind kind;
  Count offset = 0;
  bool is_collective = false;
};

Ref<Request> make_file_access(const FileData& data, Positioning positioning);

// Starts the access, and waits until all ranks have, as an MPI that does all the work in this call would.
void begin_split_access(File& file, const Ref<Request>& access, const void* buffer);
Outcome end_split_access(File& file);

}  // namespace strictmpi
