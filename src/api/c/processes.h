// Reads the arguments of MPI_Comm_spawn and MPI_Comm_spawn_multiple, whose arrays of strings differ between C and
// Fortran.
#pragma once

#include "api/c/arguments.h"
#include "api/c/handles.h"
#include "runtime/processes/spawn.h"

namespace strictmpi::api {

using Words = std::vector<std::string>;

// Reads one command's arguments. `raw` is a list that ends with a null pointer, or MPI_ARGV_NULL.
Words argument_words(char** raw, const char* parameter);
// Reads a list of arguments for each command. `raw` may be MPI_ARGVS_NULL.
std::vector<Words> argument_lists(char*** raw, Count length, const char* parameter);
Words command_names(char** raw, Count length, const char* parameter);
std::vector<Hints> hints_of_commands(const MPI_Info* raw, Count length, Name name);

std::vector<Command> commands_of(const Words& programs, const std::vector<Words>& arguments, const Counts& processes,
                                 const std::vector<Hints>& hints);

// `error_codes` may be MPI_ERRCODES_IGNORE.
Ref<Comm> spawn(const std::vector<Command>& commands, int root, Comm& comm, int* error_codes);

}  // namespace strictmpi::api
