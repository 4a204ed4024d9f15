// The heap tracker has to come before every allocator in the loader's search. It does by itself if the program links
// MPI directly. In other processes that may use MPI, the auditor restarts the program with the tracker preloaded. The
// tracker then takes itself out of LD_PRELOAD, so that the choice is made anew for each process.
#pragma once

#include <link.h>

#include <string_view>

namespace strictmpi::redirect {

// Called for each library that the program starts with, in the order of the search. `file` is the library's file name.
void note_starting_library(const link_map& library, std::string_view file);
// Called once all of those are loaded. Returns only if there is no restart.
void preload_tracker_if_needed();

}  // namespace strictmpi::redirect
