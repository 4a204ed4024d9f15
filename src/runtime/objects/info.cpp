#include "runtime/objects/info.h"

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
    if (key != kMemoryKindsKey) value = given.get(key).value_or(value);
  }
}

}  // namespace strictmpi
