#pragma once

#include <optional>

#include "checks/arguments/name.h"
#include "runtime/comms/comm.h"
#include "runtime/datatypes/datatype.h"

namespace strictmpi::checks {

// What an ABI makes of a value that is not a usable handle of the expected kind.
struct SuspectHandle {
  Word raw;
  // The name of the null handle that it is, if it is one.
  const char* null_name = nullptr;
  // Its kind and serial number, if it has the form of a handle. A constant has serial 0.
  std::optional<Handle> handle = std::nullopt;
  const Object* object = nullptr;
};

// In hexadecimal, and if it is an int, without the bits that extend its sign.
std::string handle_bits(Word raw);

[[noreturn]] void refuse_handle(const SuspectHandle& suspect, Kind expected, Name name);

// MPICH carries out the next two. So a program that handles errors gets a code, but any other goes on.

// What stands in for MPI_DATATYPE_NULL in an empty message.
Datatype& instead_of_null_datatype(const Comm& comm, Name name);
// The keyval has been freed, but attributes still keep it.
void freed_again(const Keyval& keyval, Name name);

void not_predefined(const Object& object, Name name);
// The program holds the handle, rather than having been lent it, and is not in the middle of freeing it.
void can_be_freed(const Object& object, Name name);

[[noreturn]] STRICTMPI_RARE void refuse_not_ready(const Comm& comm, Name name);
[[noreturn]] STRICTMPI_RARE void refuse_uncommitted(const Datatype& type, Name name);

inline Comm& ready(Comm& comm, Name name) {
  if (!comm.is_ready) refuse_not_ready(comm, name);
  return comm;
}

inline Datatype& committed(Datatype& type, Name name) {
  if (!type.is_committed) refuse_uncommitted(type, name);
  return type;
}

void report_if_pending(const Comm& comm, Name name);
Comm& intra(Comm& comm, Name name);
Comm& inter(Comm& comm, Name name);
Keyval& keyval_for(Keyval& keyval, Kind kind, Name name);
Keyval& changeable(Keyval& keyval, Name name);
Errhandler& errhandler_for(Errhandler& errhandler, Kind kind, Name name);

}  // namespace strictmpi::checks
