// Reads and writes the plain C arguments: numbers, arrays, pointers and strings. An output argument is wrapped in an
// object that validates the pointer when it is constructed, and writes through the pointer when it is assigned to.
#pragma once

#include <algorithm>
#include <string_view>
#include <utility>

#include "api/c/handles.h"
#include "checks/arguments/buffers.h"
#include "runtime/communicators/comm.h"
#include "runtime/reductions/op.h"

namespace strictmpi::api {

inline bool in_place(const void* buffer) {
  return buffer == MPI_IN_PLACE;
}

inline checks::BufferPointer buffer_pointer(const void* raw, const char* parameter) {
  const FortranCall* fortran = fortran_call();
  return {address_of(raw), in_place(raw), fortran != nullptr ? fortran->argument(parameter).descriptor : nullptr};
}

// Returns a placeholder for a parameter that is not significant on this rank, and so is never read.
template <class T>
T insignificant() {
  if constexpr (std::is_same_v<T, Datatype&>) {
    return byte_datatype();
  } else if constexpr (std::is_same_v<T, Comm&>) {
    return comm_self();
  } else if constexpr (std::is_same_v<T, Group&>) {
    return empty_group();
  } else if constexpr (std::is_same_v<T, Op&>) {
    return builtin_op(Builtin::kSum);
  } else if constexpr (std::is_same_v<T, const Hints&>) {
    return singleton<Hints>();
  } else {
    return {};
  }
}

template <class T>
Counts integers(const T* raw, Count length, Name name) {
  const std::span<const T> values = checks::array(raw, length, name);
  return {values.begin(), values.end()};
}

// Reads an array of logical values, and normalizes each to 0 or 1.
inline Counts booleans(const int* raw, Count length, Name name) {
  Counts values = integers(raw, length, name);
  for (Count& value : values) value = value != 0 ? 1 : 0;
  return values;
}

inline Ranks ranks_from_abi(const int* raw, Count length, Name name) {
  Ranks ranks;
  std::ranges::transform(checks::array(raw, length, name), std::back_inserter(ranks), rank_from_abi);
  return ranks;
}

inline Ranks ranks_to_abi(Ranks ranks) {
  std::ranges::transform(ranks, ranks.begin(), rank_to_abi);
  return ranks;
}

// An output argument for a number. A default-constructed Out discards the number.
template <class T>
class Out {
 public:
  Out() = default;
  Out(T* slot, Name name) : slot_(checks::pointer(slot, name)) {}

  T operator*() const { return *slot_; }

  // A value that does not fit is written as MPI_UNDEFINED, as the standard requires.
  void operator=(Count value) const {
    if (slot_ != nullptr) *slot_ = std::in_range<T>(value) ? static_cast<T>(value) : T{MPI_UNDEFINED};
  }

 private:
  T* slot_ = nullptr;
};

// An output argument of any type, for which the program can pass a null pointer.
template <class T>
class OptionalOut {
 public:
  OptionalOut(T* slot, Name name) : slot_(slot != nullptr ? checks::pointer(slot, name) : nullptr) {}

  explicit operator bool() const { return slot_ != nullptr; }

  void operator=(T value) const {
    if (slot_ != nullptr) *slot_ = value;
  }

 private:
  T* slot_;
};

// An output argument that the standard declares as void* but that is the address of a pointer.
class PointerOut {
 public:
  PointerOut(void* slot, Name name) : slot_(checks::pointer(static_cast<void**>(slot), name)) {
    checks::holds_pointer(address_of(slot), name);
  }

  Address address() const { return address_of(slot_); }
  void operator=(void* value) const { *slot_ = value; }

 private:
  void** slot_;
};

// Validates an output array. An array that is shorter than the program has said is reported but not refused, since the
// call may need fewer than `length` elements.
template <class T>
std::span<T> check_room(T* slots, Count length, Name name) {
  const std::span<T> room = checks::room(slots, length, name);
  // NOLINTNEXTLINE(bugprone-sizeof-expression): handles are pointers
  if (length > 1) checks::report_if_shorter(slots, length, sizeof(T), name);
  if (length == 1 && checks::is_pedantic) checks::report_if_scalar(slots, name);
  return room;
}

template <class T>
class ArrayOut {
 public:
  ArrayOut(T* slots, Count length, Name name) : slots_(check_room(slots, length, name)) {}

  T& operator[](std::size_t index) const { return slots_[index]; }

  // Writes as many of the values as fit.
  void operator=(const std::ranges::range auto& values) const {
    const auto fitting = std::span(values).first(std::min(slots_.size(), std::size(values)));
    std::ranges::transform(fitting, slots_.begin(), [](auto value) { return static_cast<T>(value); });
  }

 private:
  std::span<T> slots_;
};

class StringOut {
 public:
  // The capacity includes the terminator.
  StringOut(char* characters, Count capacity, const char* parameter)
      : characters_(checks::room(characters, capacity, parameter)), name_(parameter) {
    // For Fortran, the text is cut to the string's length, as in an assignment. The Fortran binding passes a buffer
    // with additional room for the terminator.
    if (const FortranCall* fortran = fortran_call())
      characters_ = characters_.first(std::min(capacity, fortran->argument(parameter).length + 1));
  }

  // Writes as much of the text as fits, and returns the length written.
  Count write(std::string_view text) const {
    if (characters_.empty()) return 0;
    checks::refuse_if_shorter(characters_.data(), std::min(std::ssize(text) + 1, std::ssize(characters_)), 1, name_);
    if (fortran_call() == nullptr) checks::has_capacity(characters_, name_);
    const std::size_t length = text.copy(characters_.data(), characters_.size() - 1);
    characters_[length] = '\0';
    return static_cast<Count>(length);
  }

 private:
  std::span<char> characters_;
  Name name_;
};

// Validates a number that the call reads and then updates, which must not be negative.
template <class T>
Out<T> counter(T* slot, Name name) {
  const Out<T> out(slot, name);
  checks::non_negative(*out, name, ErrorClass::kArg);
  return out;
}

// Returns an object's name as it is stored: cut to the longest that can be read back, and without trailing spaces.
inline std::string object_name(const char* raw, Name name) {
  const std::string_view text = std::string_view(checks::pointer(raw, name)).substr(0, MPI_MAX_OBJECT_NAME - 1);
  return std::string(text.substr(0, text.find_last_not_of(' ') + 1));
}

}  // namespace strictmpi::api
