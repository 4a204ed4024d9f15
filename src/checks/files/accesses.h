// Checks MPI-IO data accesses against the file's access mode, its view, and the accesses that are still pending.
#pragma once

#include "runtime/files/access.h"

namespace strictmpi::checks {

void can_access(const FileData& data, Positioning positioning);

// `begun_by` names the function that begins the split collective which the current call ends.
void can_end_split(const File& file, std::string_view begun_by, const void* buffer);

// Reports nonblocking and split accesses that are still incomplete. The current call is carried out regardless.
void nothing_pending(const File& file);

void no_split_access(const File& file);
void is_seekable(const File& file);
void is_writable(const File& file);
void has_common_view(const File& file);

// The datatype for which the thread is running a conversion function of the program's, or null. Such a function may not
// call a collective, or free that datatype.
[[gnu::tls_model("initial-exec")]] inline thread_local const Datatype* converted_datatype = nullptr;
STRICTMPI_RARE void report_call_in_conversion();

}  // namespace strictmpi::checks
