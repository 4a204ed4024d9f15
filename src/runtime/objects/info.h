// MPI_Info objects, and the key-value lists that other objects keep their hints in.
#pragma once

#include <optional>
#include <string>
#include <string_view>
#include <vector>

#include "runtime/objects/object.h"

namespace strictmpi {

// The hint that lists the kinds of memory that the library supports, and its value. A program cannot change this hint.
inline constexpr const char* kMemoryKindsKey = "mpi_memory_alloc_kinds";
inline constexpr const char* kMemoryKinds = "mpi,system";
inline constexpr const char* kAssertedMemoryKindsKey = "mpi_assert_memory_alloc_kinds";

// Keys with their values, in the order in which they were first set.
class Hints {
 public:
  using Entry = std::pair<std::string, std::string>;

  Hints() = default;
  Hints(std::initializer_list<Entry> entries) : entries_(entries) {}

  std::optional<std::string> get(std::string_view key) const;
  void set(std::string_view key, std::string_view value);
  void erase(std::string_view key);
  // Takes values from `given` for the keys that are already present, which are the hints that the owner understands.
  void update_from(const Hints& given);
  // Takes the assertion about kinds of memory, which has no default, if all its kinds are supported.
  void take_memory_assertion_from(const Hints& given);

  Count size() const { return std::ssize(entries_); }
  const std::string& key(Count index) const { return entries_[index].first; }

 private:
  std::vector<Entry> entries_;
};

// Splits a value at its commas. Spaces around an element do not count.
std::vector<std::string> elements_of_hint(const std::string& value);

class Info : public Object {
 public:
  static constexpr Kind kKind = Kind::kInfo;

  explicit Info(Hints hints = {}) : Object(kKind), hints(std::move(hints)) {}

  Hints hints;
};

}  // namespace strictmpi
