// Happens-before between the events that ranks have logged about files.
#pragma once

#include <memory>

#include "runtime/protocol/file_log.h"

namespace strictmpi::monitor {

// A point in a rank's run, with what the rank knew there.
struct FilePoint {
  int rank = 0;
  Count number = 0;
  Count tick = 0;
  std::shared_ptr<const protocol::FileClock> clock;
};

bool happens_before(const FilePoint& earlier, const FilePoint& later);
// Also true if the ranks may have synchronized outside MPI.
bool may_happen_before(const FilePoint& earlier, const FilePoint& later);

}  // namespace strictmpi::monitor
