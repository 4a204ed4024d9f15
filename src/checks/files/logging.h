// Logs a rank's opens, accesses, syncs and closes for the monitor (runtime/protocol/file_log.h). Threads count as
// synchronized in the order in which they ran.
#pragma once

#include "runtime/files/transfer.h"

namespace strictmpi::checks {

// The first is called once the open is complete, and the other two before the ranks synchronize.
void log_open(const File& file);
void log_sync(const File& file);
void log_close(const File& file);
// Tells the monitor what the rank has learnt in closing a file, so that the monitor can forget what is synchronized.
void log_progress();

// Called before the file is deleted. Does nothing without --pedantic.
void log_deletion(std::string_view name);

void log_access_start(const Request& access, const FileData& data);
void log_access_bytes(const Request& access, const FileData& data, Count position);
void log_access_end(const Request& access);

// Resizing counts as a write of the bytes between the two sizes, and asking for the size as a read of all bytes.
void log_resize(const File& file, Count size);
void log_size_query(const File& file);
void flush_file_log();

}  // namespace strictmpi::checks
