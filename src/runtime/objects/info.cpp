#include "runtime/objects/info.h"

#include <absl/strings/ascii.h>
#include <absl/strings/str_split.h>
#include <algorithm>

namespace strictmpi {

std::optional<std::string> Hints::get(std::string_view key) const {
  auto position = std::ranges::find(entries_, key, &Entry::first);
  if (position == entries_.end()) return std::nullopt;
  return position->second;
}

void Hints::set(std::string_view key, std::string_view value) {
  auto position = std::ranges::find(entries_, key, &Entry::first);
  if (position == entries_.end()) {
    entries_.emplace_back(key, value);
  } else {
    position->second = value;
  }
}

void Hints::erase(std::string_view key) {
  std::erase_if(entries_, [&](const Entry& entry) { return entry.first == key; });
}

void Hints::update_from(const Hints& given) {
  for (auto& [key, value] : entries_) {
    if (key != kMemoryKindsKey && key != kAssertedMemoryKindsKey) value = given.get(key).value_or(value);
  }
  take_memory_assertion_from(given);
}

void Hints::take_memory_assertion_from(const Hints& given) {
  const std::optional<std::string> kinds = given.get(kAssertedMemoryKindsKey);
  if (!kinds) return;
  auto is_supported = [](const std::string& kind) {
    constexpr const char* kSupported[] = {"system", "mpi", "mpi:alloc_mem", "mpi:win_allocate",
                                          "mpi:win_allocate_shared"};
    return std::ranges::count(kSupported, kind) > 0;
  };
  if (std::ranges::all_of(elements_of_hint(*kinds), is_supported)) {
    set(kAssertedMemoryKindsKey, *kinds);
  } else {
    erase(kAssertedMemoryKindsKey);
  }
}

std::vector<std::string> elements_of_hint(const std::string& value) {
  std::vector<std::string> elements = absl::StrSplit(value, ',');
  for (std::string& each : elements) absl::StripAsciiWhitespace(&each);
  return elements;
}

}  // namespace strictmpi
