// Where a pointer argument of the current call comes from. The monitor traces it through one frame at a time
// (protocol/arguments.h), and the joined answers are cached for the call's stack.
#pragma once

#include "checks/common/name.h"
#include "checks/variables/lookup.h"
#include "runtime/protocol/arguments.h"

namespace strictmpi::checks {

// All that these structs point to is never destroyed.
struct TracedView {
  const protocol::Variables* table;
  const protocol::View* view;
};

struct TracedSource {
  // The view that is nearest to the call comes first.
  std::vector<TracedView> views = {};
  bool is_reinterpreted = false;
  // The outermost part of the way, and the index of its frame in the call's path.
  const protocol::Source* origin = nullptr;
  const protocol::Variables* table = nullptr;
  std::size_t frame = 0;
};

struct ArgumentSources {
  // Returns null unless the argument can have come by only one way.
  const TracedSource* only() const { return list.size() == 1 ? list.data() : nullptr; }

  std::vector<TracedSource> list;
  bool is_default_integer = false;
};

const ArgumentSources& sources_of(Name parameter);

// Returns the local variable that the argument comes from, if that contains the address. The variable is then in use,
// even if others share its slot.
std::optional<TypedMemory> traced_local_at(Address address, Name parameter);

}  // namespace strictmpi::checks
