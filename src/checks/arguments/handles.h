// Validates handles and the objects that they refer to. For an unusable handle, the finding says whether it is null,
// was never issued, has been freed or is of the wrong kind.
#pragma once

#include <optional>

#include "checks/common/name.h"
#include "runtime/communicators/comm.h"
#include "runtime/datatypes/datatype.h"

namespace strictmpi::checks {

// An ABI's decoding of a value that is not a usable handle of the expected kind.
struct SuspectHandle {
  Word raw;
  // If the value is a null handle, the name of that constant.
  const char* null_name = nullptr;
  // The kind and serial number, if the value has the form of a handle. A constant has serial 0.
  std::optional<Handle> handle = std::nullopt;
  const Object* object = nullptr;
};

// Formats a handle in hexadecimal. A value that fits an int is shown without sign extension.
std::string handle_bits(Word raw);

[[noreturn]] void refuse_handle(const SuspectHandle& suspect, Kind expected, Name name);

// MPICH tolerates the mistakes that the next two functions handle. So the call is refused if the program handles
// errors, and is otherwise reported and carried out.

// Returns the datatype that replaces MPI_DATATYPE_NULL in an empty message.
Datatype& instead_of_null_datatype(const Comm& comm, Name name);
// Handles a second free of a keyval that attributes still keep alive.
void freed_again(const Keyval& keyval, Name name);

void not_predefined(const Object& object, Name name);
// Checks that the program owns the handle, as opposed to only having been shown it, and is not in the middle of freeing
// it.
void can_be_freed(const Object& object, Name name);

[[noreturn]] STRICTMPI_RARE void refuse_not_ready(const Comm& comm, Name name);
// Refuses the call, unless other MPIs may regard the type as committed.
STRICTMPI_RARE void object_to_uncommitted(const Datatype& type, Name name);

inline Comm& ready(Comm& comm, Name name) {
  if (!comm.is_ready) refuse_not_ready(comm, name);
  return comm;
}

inline Datatype& committed(Datatype& type, Name name) {
  if (!type.is_committed) object_to_uncommitted(type, name);
  return type;
}

void report_if_pending(const Comm& comm, Name name);
Comm& intra(Comm& comm, Name name);
Comm& inter(Comm& comm, Name name);
Keyval& keyval_for(Keyval& keyval, Kind kind, Name name);
Keyval& changeable(Keyval& keyval, Name name);
Errhandler& errhandler_for(Errhandler& errhandler, Kind kind, Name name);

}  // namespace strictmpi::checks
