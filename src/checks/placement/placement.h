// Checks pointer arguments against the memory that the program really has there: that it is mapped, not freed or out of
// scope, large enough, and of a matching type. A call is refused if it would fault or overwrite other memory. Other
// mistakes are only reported.
#pragma once

#include "checks/common/name.h"
#include "checks/memory/mappings.h"
#include "runtime/datatypes/buffer.h"
#include "runtime/errors/problem.h"

namespace strictmpi::checks {

// How much of a buffer a call uses.
enum class Reach : std::uint8_t {
  kAll,
  // The call uses only as much as the incoming message holds.
  kMessage,
  // Later calls decide how much is used, as with a window's memory.
  kOpen,
};

// A receive buffer that extends beyond the memory that contains it. The finding is deferred until the size of the
// message is known.
struct Shortage : RefCounted {
  Shortage(Count room, Problem warning, Problem refusal)
      : room(room), warning(std::move(warning)), refusal(std::move(refusal)) {}

  // The number of packed bytes that fit.
  Count room;
  // `warning` is for a message that fits, and `refusal` for one that does not.
  Problem warning;
  Problem refusal;
};

struct Placement {
  bool has_finding = false;
  // The same buffer passes again on the same call path, until memory is freed or unmapped.
  bool is_repeatable = false;
  Ref<Shortage> shortage = nullptr;
};

// Returns text such as "needs 64 bytes, but the variable 'values' has 16".
std::string shortfall(Interval wanted, Interval memory, const std::string& owner);

// The fast path: whether the buffer lies in memory that has been validated for this call path. True implies that the
// buffer is aligned.
bool is_already_validated(const Buffer& buffer, Use use);
// The same, for callers that would grow too much by inlining it.
[[gnu::noinline]] bool is_still_validated(const Buffer& buffer, Use use);
// Whether the answer for a validated buffer depends on the value of no variable.
bool stays_validated(const Buffer& buffer, Use use);

// How a buffer relates to the argument that it is a part of.
struct Passing {
  // The argument, or zero if what that points to says nothing of this part.
  Address pointer = 0;
  // If not zero, an address in the array that the buffer is expected to lie in.
  Address sibling = 0;
};

// The buffer must not be empty.
Placement check_placement(const Buffer& buffer, Use use, Reach reach, Name name, Passing passing = {});
// Handles a buffer that is known not to fit the Fortran array that has been passed.
Placement place_past_array(const Buffer& buffer, Interval array, Use use, Reach reach, Name name);
// Checks that a buffer which was validated in the call `made` has not been freed or unmapped since.
void check_still_allocated(const Buffer& buffer, Use use, Name name, const Call& made);

// Checks an array argument, or the characters of a string. Returns nullopt unless the array is known to be too short.
std::optional<Problem> too_short_array(Address array, Count length, Count element_bytes, Name name);
// Reports a Fortran scalar that stands for an array of one element.
STRICTMPI_RARE void not_a_fortran_scalar(Address array, Name name);
// Refuses the call if the variable at the address is too small for the pointer that the call will store there.
void holds_pointer(Address address, Name name);
// Reports an integer variable that is about to get the address of a predefined attribute's value.
void not_an_integer(Address address, const std::string& keyval);

}  // namespace strictmpi::checks
