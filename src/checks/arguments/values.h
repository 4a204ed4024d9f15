// Validates plain values: integers, pointers, arrays and strings. Like all validators, these functions return what they
// were given or refuse the call by throwing, and change no object.
#pragma once

#include <string_view>

#include "checks/common/name.h"
#include "checks/common/pedantic.h"
#include "generated/error_classes.h"
#include "runtime/objects/info.h"

namespace strictmpi::checks {

[[noreturn]] STRICTMPI_RARE void refuse_negative(Count value, Name name, ErrorClass error_class);

inline Count non_negative(Count value, Name name, ErrorClass error_class) {
  if (value < 0) refuse_negative(value, name, error_class);
  return value;
}

Count positive(Count value, Name name, ErrorClass error_class);
// The range includes both `lowest` and `highest`.
Count in_range(Count value, Count lowest, Count highest, Name name, ErrorClass error_class);
Counts all_non_negative(Counts values, Name name, ErrorClass error_class);
Counts all_positive(Counts values, Name name, ErrorClass error_class);

[[noreturn]] void refuse_constant(const std::string& value, const std::string& allowed, Name name,
                                  ErrorClass error_class);

[[noreturn]] void refuse_pointer(Address address, std::size_t alignment, Name name);

// Validates a pointer that the library reads or writes through.
template <class T>
T* pointer(T* raw, Name name) {
  if (raw == nullptr || address_of(raw) % alignof(T) != 0) refuse_pointer(address_of(raw), alignof(T), name);
  return raw;
}

// Validates an array of which the call may use only a part. If `length` is zero, any pointer is accepted.
template <class T>
std::span<T> room(T* raw, Count length, Name name) {
  if (length == 0) return {};
  return {pointer(raw, name), static_cast<std::size_t>(length)};
}

void refuse_if_shorter(const void* array, Count length, Count element_bytes, Name name);
void report_if_shorter(const void* array, Count length, Count element_bytes, Name name);
STRICTMPI_RARE void report_if_scalar(const void* array, Name name);

template <class T>
std::span<T> array(T* raw, Count length, Name name) {
  const std::span<T> elements = room(raw, length, name);
  // NOLINTNEXTLINE(bugprone-sizeof-expression): handles are pointers
  if (length > 1) refuse_if_shorter(raw, length, sizeof(T), name);
  if (length == 1 && is_pedantic) report_if_scalar(raw, name);
  return elements;
}

// Validates a pointer to a function, or to data of no known type.
template <class T>
T* not_null(T* raw, Name name) {
  if (raw == nullptr) refuse_pointer(0, 1, name);
  return raw;
}

std::string_view string(const char* raw, Count shortest, Count longest, Name name, ErrorClass error_class);

// The standard's own keys are accepted even if they are longer than the ABI allows, as one is in Open MPI's.
std::string_view info_key(const char* raw, Count longest, Name name);

// The next two functions only report, since the call fits in what there is.
void has_capacity(std::span<const char> characters, Name name);
void leaves_room_for_terminator(std::string_view key, Count capacity, Name name);

void has_key(const Info& info, std::string_view key);
void is_allocated(const void* base, Name name);

}  // namespace strictmpi::checks
