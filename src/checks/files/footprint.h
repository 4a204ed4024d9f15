// Describes which bytes of a file an access covers, and keeps a few of the values that it writes. Those decide only
// whether overlapping writes are known to differ.
#pragma once

#include "runtime/files/transfer.h"
#include "runtime/protocol/file_log.h"

namespace strictmpi::checks {

// Fills in the event's bytes and samples. Returns false if the access has too many separate pieces.
bool describe_access(const FileData& data, Count position, protocol::FileEvent& event);

// Extends `earlier` by `later` if that continues its last run, or its runs at the same stride.
bool try_to_extend(protocol::FileEvent& earlier, const protocol::FileEvent& later);

}  // namespace strictmpi::checks
