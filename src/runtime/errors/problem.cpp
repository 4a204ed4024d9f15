#include "runtime/errors/problem.h"

#include <absl/hash/hash.h>
#include <absl/strings/str_cat.h>

#include "generated/catalogue.h"

namespace strictmpi {

ShownCall::ShownCall(Location location) : described_(std::make_shared<const Location>(std::move(location))) {
  for (const CodeAddress& code : described_->stack) {
    hash_of_described_ = absl::HashOf(hash_of_described_, code.module, code.offset);
  }
}

Location ShownCall::located(const char* role) const {
  if (!described_) return locate(call_, role);
  Location location = *described_;
  location.role = role;
  return location;
}

void Problem::blame(const Call& call) {
  if (std::exchange(is_blamed, true)) return;
  if (entry->role != nullptr) places.insert(places.begin(), {entry->role, call});
  std::erase_if(places, [](const Place& place) { return !place.shown_call.is_known(); });
}

void Problem::blame_operation(const Call& made) {
  if (is_blamed) return;
  places.push_back({role::kCompleting, current_call()});
  blame(made);
}

void Problem::show(const char* role, ShownCall shown_call) {
  is_blamed = true;
  places.push_back({role, std::move(shown_call)});
}

std::vector<Location> Problem::locations() const {
  std::vector<Location> locations;
  for (const auto& [role, shown_call] : places) {
    if (shown_call.is_known()) locations.push_back(shown_call.located(role));
  }
  return locations;
}

const std::vector<std::string>& finding_ids() {
  static auto& ids = *new std::vector<std::string>();
  if (ids.empty()) std::ranges::transform(catalogue(), std::back_inserter(ids), &CatalogueEntry::id);
  return ids;
}

std::string joined(std::initializer_list<std::string_view> pieces) {
  std::string text;
  for (const std::string_view piece : pieces) text += piece;
  return text;
}

Problem make_problem(const CatalogueEntry& entry, ErrorClass error_class,
                     std::initializer_list<std::string_view> message,
                     std::initializer_list<std::pair<const char*, const ShownCall*>> places) {
  Problem problem{&entry, error_class, joined(message), {}};
  for (const auto& [role, shown_call] : places) problem.places.push_back({role, *shown_call});
  return problem;
}

void refuse(Problem problem) {
  throw std::move(problem);
}

std::string hexadecimal(Address address) {
  return absl::StrCat("0x", absl::Hex(address));
}

}  // namespace strictmpi
