#include "checks/instrumented/new_frames.h"

#include "checks/memory/heap_tracker.h"
#include "checks/variables/lookup.h"
#include "runtime/base/hash_tables.h"
#include "runtime/base/no_destructor.h"
#include "runtime/state/job.h"
#include "runtime/state/monitor_link.h"

namespace strictmpi::checks {

void fill_unset_locals(EntryFrame entry) {
  if (is_in_library() || job().phase == Phase::kFinalized) return;
  const LibraryScope scope;
  const Ref<const CallPath> path = capture_path(entry);
  if (path->frames.size() < 2) return;
  const PinnedAddress code = pin_return_address(entry.return_address);
  auto& by_function = singleton<HashMap<PinnedAddress, protocol::Variables>>();
  const auto [known, is_new] = by_function.try_emplace(code);
  if (is_new) known->second = ask_for_variables({CodeAddress::of(code), protocol::FindVariables::Sort::kUnset});
  for (const protocol::Variable& local : known->second.list) {
    const Address start = address_in_frame(local.slot, path->frames);
    const Count bytes = known->second.types[local.type].bytes;
    const bool is_in_frame = start >= path->frames[0].stack_pointer && start + bytes <= path->frames[1].stack_pointer;
    if (is_in_frame) heap::fill_with_unset_pattern(start, bytes);
  }
}

}  // namespace strictmpi::checks
