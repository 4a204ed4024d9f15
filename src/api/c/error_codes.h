// Error codes, classes and strings. A code that the library returns encodes its class and the slot of an ErrorRecord,
// so MPI_Error_string can describe the very failure. The program's own classes and codes lie above MPI_ERR_LASTCODE.
#pragma once

#include <memory>
#include <string>

#include "api/c/handles.h"
#include "runtime/errors/user_errors.h"

namespace strictmpi::api {

int class_to_abi(ErrorClass error_class);

// Records the problem, and returns the code that leads to it.
int make_error_code(const Problem& problem);
// Returns null for a code that has no record.
std::shared_ptr<const ErrorRecord> record_of(int code);

// Returns the problem for one of the program's callbacks that returned `code`.
Problem callback_failure(const char* callback, int code);
// Returns the problem for a code that the program passes to an error handler.
Problem raised_by_program(int code);

UserErrors& user_errors();

// The following validators refuse the call if their condition does not hold.
int known_code(int code, Name name);
int known_class(int code, Name name);
int user_code(int code, Name name);
void can_remove_class(int error_class);
void can_remove_code(int code);
void has_string(int code);

// The remaining functions require a known code.
int class_of(int code);
std::string error_string(int code);
std::string name_of_class(int code);

}  // namespace strictmpi::api
