#include "checks/arguments/values.h"

#include "checks/placement/containing_object.h"
#include "checks/placement/placement.h"
#include "checks/reports/reporter.h"
#include "generated/catalogue.h"
#include "runtime/objects/memory.h"

namespace strictmpi::checks {

void refuse_negative(Count value, Name name, ErrorClass error_class) {
  refuse(problem::ArgumentNegative{error_class, name.text(), value});
}

Count positive(Count value, Name name, ErrorClass error_class) {
  if (value <= 0) refuse(problem::ArgumentNotPositive{error_class, name.text(), value});
  return value;
}

Count in_range(Count value, Count lowest, Count highest, Name name, ErrorClass error_class) {
  if (value >= lowest && value <= highest) return value;
  refuse(problem::ArgumentOutOfRange{
      .error_class = error_class, .parameter = name.text(), .value = value, .lowest = lowest, .highest = highest});
}

Counts all_non_negative(Counts values, Name name, ErrorClass error_class) {
  for (Count index = 0; index < std::ssize(values); ++index) non_negative(values[index], name[index], error_class);
  return values;
}

Counts all_positive(Counts values, Name name, ErrorClass error_class) {
  for (Count index = 0; index < std::ssize(values); ++index) positive(values[index], name[index], error_class);
  return values;
}

void refuse_constant(const std::string& value, const std::string& allowed, Name name, ErrorClass error_class) {
  refuse(problem::ArgumentUnknownConstant{
      .error_class = error_class, .parameter = name.text(), .value = value, .allowed = allowed});
}

void refuse_pointer(Address address, std::size_t alignment, Name name) {
  if (address == 0) refuse(problem::ArgumentNull{.parameter = name.text()});
  refuse(
      problem::ArgumentMisaligned{.parameter = name.text(), .address = hexadecimal(address), .alignment = alignment});
}

void refuse_if_shorter(const void* array, Count length, Count element_bytes, Name name) {
  if (auto problem = too_short_array(address_of(array), length, element_bytes, name)) refuse(std::move(*problem));
}

void report_if_scalar(const void* array, Name name) {
  not_a_fortran_scalar(address_of(array), name);
}

void report_if_shorter(const void* array, Count length, Count element_bytes, Name name) {
  if (auto problem = too_short_array(address_of(array), length, element_bytes, name)) report(std::move(*problem));
}

std::string_view string(const char* raw, Count shortest, Count longest, Name name, ErrorClass error_class) {
  const std::string_view text = pointer(raw, name);
  if (std::ssize(text) >= shortest && std::ssize(text) <= longest) return text;
  refuse(problem::ArgumentStringLength{.error_class = error_class,
                                       .parameter = name.text(),
                                       .length = text.size(),
                                       .shortest = shortest,
                                       .longest = longest});
}

std::string_view info_key(const char* raw, Count longest, Name name) {
  constexpr Count kLongestReservedKey = 64;
  const bool is_reserved = std::string_view(pointer(raw, name)).starts_with("mpi_");
  return string(raw, 1, is_reserved ? std::max(longest, kLongestReservedKey) : longest, name, ErrorClass::kInfoKey);
}

void has_capacity(std::span<const char> characters, Name name) {
  const Address start = address_of(characters.data());
  const std::optional<ContainingObject> container = object_containing(start);
  const Count room = container ? container->memory.end - start : std::ssize(characters);
  // Most programs leave no room for the terminator in MPI_Info_get, which matters only if the text then does not fit.
  if (room + 1 >= std::ssize(characters)) return;
  report(container->shown_in(
      problem::ArgumentShortString{name.text(), characters.size(), container->description(), room}));
}

void leaves_room_for_terminator(std::string_view key, Count capacity, Name name) {
  if (std::ssize(key) == capacity)
    report(problem::ArgumentStringLength{ErrorClass::kInfoKey, name.text(), capacity, 1, capacity - 1});
}

void has_key(const Info& info, std::string_view key) {
  if (!info.hints.get(key)) refuse(problem::InfoNoKey{.info = info.label(), .key = key});
}

void is_allocated(const void* base, Name name) {
  if (base == nullptr) return report(problem::MemoryFreeNull{});
  if (allocations().contains(base)) return;
  refuse(problem::MemoryUnknownBlock{.parameter = name.text(), .address = hexadecimal(address_of(base))});
}

}  // namespace strictmpi::checks
