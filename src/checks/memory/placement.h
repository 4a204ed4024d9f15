#pragma once

#include "checks/arguments/name.h"
#include "checks/memory/mappings.h"
#include "runtime/datatypes/buffer.h"
#include "runtime/errors/problem.h"

// Checks arguments against the memory that the program really has there.
namespace strictmpi::checks {

// How much of a buffer a call uses.
enum class Reach : std::uint8_t {
  kAll,
  // As much as a message holds.
  kMessage,
  // That is decided later, as with a window's memory.
  kOpen,
};

// A receive buffer that reaches past its memory.
struct Shortage : RefCounted {
  Shortage(Count room, Problem warning, Problem refusal)
      : room(room), warning(std::move(warning)), refusal(std::move(refusal)) {}

  // The packed bytes that fit.
  Count room;
  // For a message that fits, and for one that does not.
  Problem warning;
  Problem refusal;
};

struct Placement {
  bool has_finding = false;
  Ref<Shortage> shortage = nullptr;
};

// "needs 64 bytes, but the variable 'values' has 16"
std::string shortfall(Interval wanted, Interval memory, const std::string& owner);

// A quick test, for one like those that this call has been given before. It implies that the buffer is aligned.
bool is_known_to_be_sound(const Buffer& buffer, Use use);
// The buffer must not be empty. It is meant to be in the same array as any `sibling`.
Placement check_placement(const Buffer& buffer, Use use, Reach reach, Name name, Address sibling = 0);
// For one that is known not to fit the Fortran array that has been passed.
Placement place_past_array(const Buffer& buffer, Interval array, Use use, Reach reach, Name name);
// For one that has been checked before.
void is_still_there(const Buffer& buffer, Use use, Name name, const Call& made);

// An array argument, or the characters of a string. None if it is not known to be too short.
std::optional<Problem> shortness_of(Address array, Count length, Count element_bytes, Name name);
// The call is to store a pointer there.
void holds_pointer(Address address, Name name);

}  // namespace strictmpi::checks
