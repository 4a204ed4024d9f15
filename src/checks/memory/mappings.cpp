#include "checks/memory/mappings.h"

#include <limits>
#include <map>

#include "checks/memory/heap.h"
#include "checks/memory/kernel_mappings.h"
#include "runtime/base/no_destructor.h"
#include "runtime/base/valgrind.h"

namespace strictmpi::checks {
namespace {

// Without /proc, every address is assumed to be usable.
std::vector<KernelMapping> everything() {
  return {{{std::numeric_limits<Address>::min() / 2, std::numeric_limits<Address>::max() / 2}, true, true, true}};
}

// The mappings that buffers have been found in.
class KnownMappings {
 public:
  Interval usable(Interval wanted, Use use) {
    const std::uint64_t changes = mapping_changes();
    if (std::exchange(changes_, changes) != changes) by_end_.clear();
    const Interval known = known_usable(wanted, use);
    if (known.end >= wanted.end) return known;
    refresh(wanted);
    return known_usable(wanted, use);
  }

  bool may_be_static(Address address) {
    if (usable({address, address + 1}, Use::kRead).end <= address) return false;
    Entry& entry = by_end_.upper_bound(address)->second;
    // A module's .bss follows its file mapping, in an anonymous mapping that begins within the module.
    if (!entry.may_hold_statics)
      entry.may_hold_statics = entry.mapping.is_of_file || find_module(entry.mapping.memory.begin);
    return *entry.may_hold_statics;
  }

 private:
  struct Entry {
    KernelMapping mapping;
    std::optional<bool> may_hold_statics = std::nullopt;
  };

  Interval known_usable(Interval wanted, Use use) const {
    Interval usable{wanted.begin, wanted.begin};
    for (auto next = by_end_.upper_bound(wanted.begin); next != by_end_.end() && usable.end < wanted.end; ++next) {
      const KernelMapping& mapping = next->second.mapping;
      if (mapping.memory.begin > usable.end || !(use == Use::kRead ? mapping.is_readable : mapping.is_writable)) break;
      usable = {std::min(usable.begin, mapping.memory.begin), mapping.memory.end};
    }
    return usable;
  }

  void forget(Interval memory) {
    auto next = by_end_.upper_bound(memory.begin);
    while (next != by_end_.end() && next->second.mapping.memory.begin < memory.end) next = by_end_.erase(next);
  }

  STRICTMPI_RARE void refresh(Interval wanted) {
    // Valgrind warns about an ioctl that it does not know.
    std::optional<std::vector<KernelMapping>> mappings = is_under_valgrind() ? std::nullopt : query_mappings(wanted);
    if (!mappings) mappings = read_mappings(wanted);
    forget(wanted);
    for (const KernelMapping& mapping : mappings.value_or(everything())) {
      forget(mapping.memory);
      by_end_.emplace(mapping.memory.end, Entry{mapping});
    }
  }

  std::map<Address, Entry> by_end_;
  std::uint64_t changes_ = 0;
};

}  // namespace

Interval usable_memory(Interval wanted, Use use) {
  return singleton<KnownMappings>().usable(wanted, use);
}

bool may_be_static(Address address) {
  return singleton<KnownMappings>().may_be_static(address);
}

}  // namespace strictmpi::checks
