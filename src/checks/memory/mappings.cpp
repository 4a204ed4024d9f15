#include "checks/memory/mappings.h"

#include <algorithm>
#include <cinttypes>
#include <fstream>
#include <limits>

#include "checks/memory/heap.h"
#include "runtime/base/immortal.h"

namespace strictmpi::checks {
namespace {

// In order, and with neighbours joined.
class Ranges {
 public:
  void append(Interval range) {
    if (list_.empty() || list_.back().end < range.begin) list_.push_back(range);
    list_.back().end = range.end;
  }

  Interval around(Address address) const {
    const auto range = std::ranges::upper_bound(list_, address, {}, &Interval::end);
    return range != list_.end() && range->begin <= address ? *range : Interval{address, address};
  }

  bool contains(Address address) const { return around(address).end > address; }

 private:
  std::vector<Interval> list_;
};

struct Mappings {
  Ranges readable;
  Ranges writable;
  Ranges of_files;
  std::uint64_t changes = 0;

  const Ranges& usable(Use use) const { return use == Use::kRead ? readable : writable; }
};

// Without /proc, nothing can be said against any address.
Mappings everything() {
  constexpr Interval kAll{std::numeric_limits<Address>::min() / 2, std::numeric_limits<Address>::max() / 2};
  Mappings all{.readable = {}, .writable = {}, .of_files = {}, .changes = mapping_changes()};
  for (Ranges* ranges : {&all.readable, &all.writable, &all.of_files}) ranges->append(kAll);
  return all;
}

STRICTMPI_RARE Mappings read_mappings() {
  // The process's own file is empty once the main thread has gone.
  std::ifstream file("/proc/thread-self/maps");
  if (!file) return everything();
  Mappings mappings;
  mappings.changes = mapping_changes();
  Address end_of_file = 0;
  for (std::string line; std::getline(file, line);) {
    Interval range;
    char access[5] = "";
    const int fields = std::sscanf(line.c_str(), "%" SCNx64 "-%" SCNx64 " %4s", &range.begin, &range.end, access);
    if (fields != 3 || range.begin < 0) continue;
    if (access[0] == 'r' || access[1] == 'w') mappings.readable.append(range);
    if (access[1] == 'w') mappings.writable.append(range);
    // A module's zeroed data follows its file.
    const bool is_file = line.find('/') != std::string::npos;
    if (is_file || range.begin == end_of_file) mappings.of_files.append(range);
    if (is_file) end_of_file = range.end;
  }
  return mappings;
}

const Mappings& mappings_with(Interval wanted, Use use) {
  auto& known = immortal<Mappings>();
  const bool serves = known.changes == mapping_changes() && known.usable(use).around(wanted.begin).end >= wanted.end;
  if (!serves) known = read_mappings();
  return known;
}

}  // namespace

Interval usable_memory(Interval wanted, Use use) {
  return mappings_with(wanted, use).usable(use).around(wanted.begin);
}

bool may_be_static(Address address) {
  return mappings_with({address, address + 1}, Use::kRead).of_files.contains(address);
}

}  // namespace strictmpi::checks
