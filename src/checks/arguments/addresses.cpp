#include "checks/arguments/addresses.h"

#include <unistd.h>

#include "checks/common/pedantic.h"
#include "checks/memory/mappings.h"
#include "checks/placement/containing_object.h"
#include "checks/reports/reporter.h"
#include "generated/catalogue.h"
#include "runtime/base/hash_tables.h"
#include "runtime/objects/handle_table.h"
#include "runtime/state/job.h"
#include "runtime/windows/window.h"

namespace strictmpi::checks {
namespace {

// Programs compute with other ranks' addresses for such a window.
bool has_dynamic_window() {
  return std::ranges::any_of(handle_table(Kind::kWindow).objects(), [](const Object* window) {
    return static_cast<const Window*>(window)->flavor == Flavor::kDynamic;
  });
}

// The address just past an object is valid for it, and may also lie in the next one.
void lie_in_one_object(Address one, Address other) {
  if (!is_pedantic || !job().is_active() || one == other || has_dynamic_window()) return;
  const auto [low, high] = std::minmax(one, other);
  const std::optional<ContainingObject> object = object_containing(low);
  if (object && high > object->memory.end)
    report(object->shown_in(problem::ArgumentOtherObject{current_function(), object->description()}));
}

bool gives_address_as_count(const Recipe& recipe) {
  return recipe.has_large_counts && std::ranges::any_of(recipe.arguments, [](const Recipe::Argument& argument) {
           return argument.role == Recipe::Role::kOffset && std::ranges::any_of(argument.values, is_mapped);
         });
}

const Datatype* part_with_address_as_count(const Datatype& type, HashSet<const Datatype*>& seen) {
  if (!seen.insert(&type).second) return nullptr;
  if (gives_address_as_count(type.recipe)) return &type;
  for (const Ref<Datatype>& part : type.recipe.types) {
    if (const Datatype* found = part_with_address_as_count(*part, seen)) return found;
  }
  return nullptr;
}

}  // namespace

Address address_sum(Address base, Count displacement) {
  const auto sum = static_cast<Address>(static_cast<std::uintptr_t>(base) + displacement);
  lie_in_one_object(base, sum);
  return sum;
}

Count address_difference(Address first, Address second) {
  lie_in_one_object(first, second);
  return static_cast<Count>(static_cast<std::uintptr_t>(first) - second);
}

bool is_mapped(Address address) {
  static const Address page_bytes = sysconf(_SC_PAGESIZE);
  return address >= page_bytes && usable_memory({address, address + 1}, Use::kRead).end > address;
}

void has_no_address_as_count(const Datatype& type, Name name) {
  HashSet<const Datatype*> seen;
  if (const Datatype* part = part_with_address_as_count(type, seen))
    report(problem::DatatypeAddressAsCount{name.text(), part->made()});
}

}  // namespace strictmpi::checks
