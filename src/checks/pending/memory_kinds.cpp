#include "checks/pending/memory_kinds.h"

#include "checks/reports/reporter.h"
#include "generated/catalogue.h"
#include "runtime/communicators/session.h"
#include "runtime/files/file.h"

namespace strictmpi::checks {
namespace {

std::optional<std::string> kinds_asserted_on(const ErrorTarget& owner) {
  std::optional<std::string> kinds;
  if (owner.kind() == Kind::kComm) kinds = static_cast<const Comm&>(owner).hints.get(kAssertedMemoryKindsKey);
  if (owner.kind() == Kind::kWindow) kinds = static_cast<const Window&>(owner).hints.get(kAssertedMemoryKindsKey);
  if (owner.kind() == Kind::kFile) kinds = static_cast<const File&>(owner).hints.get(kAssertedMemoryKindsKey);
  const Session* session = find_session(owner.session);
  return kinds || session == nullptr ? kinds : session->hints.get(kAssertedMemoryKindsKey);
}

std::string_view memory_kind_at(Address address) {
  auto is_within = [address](Address base, Count bytes) { return address >= base && address - base < bytes; };
  auto block = allocations().upper_bound(pointer_to(address));
  if (block != allocations().begin() && is_within(address_of(std::prev(block)->first), std::prev(block)->second.bytes))
    return "mpi:alloc_mem";
  for (const Window* window : all_windows()) {
    if (window->flavor == Flavor::kAllocate && is_within(window->base, window->own().size)) return "mpi:win_allocate";
    auto is_in_part = [&](const Target& each) { return is_within(each.shared_base, each.exposure.size); };
    if (window->flavor == Flavor::kShared && std::ranges::any_of(window->targets, is_in_part))
      return "mpi:win_allocate_shared";
  }
  return "system";
}

}  // namespace

// What MPI allocates comes from the system's allocators too.
void check_memory_kinds(std::span<const BufferUse> uses, const ErrorTarget* owner) {
  const std::optional<std::string> kinds = owner != nullptr ? kinds_asserted_on(*owner) : std::nullopt;
  if (!kinds) return;
  for (const BufferUse& use : uses) {
    const std::string_view actual = memory_kind_at(first_byte_of(use.buffer));
    auto covers = [&](const std::string& kind) {
      return kind == "system" || kind == actual || (kind == "mpi" && actual != "system");
    };
    if (!use.is_constant && std::ranges::none_of(elements_of_hint(*kinds), covers))
      report(problem::InfoAssertion{current_function(), kAssertedMemoryKindsKey, owner->label(), owner->made()});
  }
}

}  // namespace strictmpi::checks
