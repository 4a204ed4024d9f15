#include "runtime/windows/window.h"

#include "generated/catalogue.h"
#include "runtime/base/hash_tables.h"
#include "runtime/base/no_destructor.h"
#include "runtime/collectives/movement.h"
#include "runtime/comm_constructors/creation.h"
#include "runtime/state/job.h"
#include "runtime/windows/protocol.h"
#include "runtime/windows/small_accesses.h"

namespace strictmpi {
namespace {

using Windows = HashMap<Context, Window*>;

constexpr Count kNoMemory = -1;

int shared_windows = 0;

// No rank returns from this exchange before all have made their window, so no access can find a window missing.
void exchange_exposures(Window& window, Exposure own) {
  own.base = window.base;
  // Other ranks can leave the exchange first, and access this one's memory at once.
  if (own.size != kNoMemory) window.targets[window.rank()].exposure = own;
  const std::vector<Exposure> exposures = allgather_values(own, {*window.comm});
  for (int rank = 0; rank < window.size(); ++rank) {
    // If one rank fails, all do, since a window that only some ranks have could never be freed.
    if (exposures[rank].size == kNoMemory) throw std::bad_alloc();
    window.targets[rank].exposure = exposures[rank];
  }
}

Count allot_for_all(Comm& comm, Count bytes) {
  Count offset = kNoMemory;
  try {
    if (comm.rank() == 0) offset = job_memory().allot(bytes);
  } catch (const std::bad_alloc&) {
    offset = kNoMemory;
  }
  run(broadcast_from_first(Buffer::of_object(offset), {comm})).throw_if_failed();
  if (offset == kNoMemory) throw std::bad_alloc();
  return offset;
}

}  // namespace

Window::Window(Comm& parent, Flavor flavor, const Hints& given)
    : ErrorTarget(kKind),
      flavor(flavor),
      comm(private_comm(parent)),
      hints{{"no_locks", "false"},
            {"accumulate_ordering", "rar,raw,war,waw"},
            {"accumulate_ops", "same_op_no_op"},
            {"mpi_accumulate_granularity", "0"},
            {"same_size", "false"},
            {"same_disp_unit", "false"},
            {kMemoryKindsKey, kMemoryKinds}},
      targets(parent.size()) {
  if (flavor == Flavor::kShared) hints.set("alloc_shared_noncontig", "false");
  hints.update_from(given);
  singleton<Windows>()[id()] = this;
  allows_small_accesses = (flavor == Flavor::kAllocate || flavor == Flavor::kShared) && size() > 1 &&
                          !is_scheduling() && !job_memory().spans_hosts() &&
                          std::ranges::all_of(comm->members().peers(), is_in_own_job);
  if (allows_small_accesses) expect_small_puts(1);
  if (flavor == Flavor::kShared && targets.size() > 1) ++shared_windows;
}

Window::~Window() {
  singleton<Windows>().erase(id());
  if (allows_small_accesses) expect_small_puts(-1);
  if (flavor == Flavor::kShared && targets.size() > 1) --shared_windows;
}

std::byte* Window::map_anew(int rank) {
  Target& target = targets[rank];
  if (flavor != Flavor::kShared && target.exposure.pages_offset == 0) return nullptr;
  target.slot = &job_memory().slot(static_cast<int>(comm->members()[rank].index));
  if (flavor == Flavor::kShared) return target.memory = pointer_to<std::byte>(target.shared_base);
  const Count distance = SharedPages::distance_of_mirror(target.exposure.size);
  try {
    target.pages = job_memory().map(target.exposure.pages_offset, distance + target.exposure.size);
  } catch (const std::bad_alloc&) {
    return nullptr;
  }
  if (distance != 0) target.mirror = target.pages.get() + distance;
  return target.memory = target.pages.get();
}

bool Window::has_attached(Address start, Count bytes) const {
  auto region = attached.upper_bound(start);
  if (region == attached.begin()) return false;
  Address covered = start;
  for (--region; region != attached.end() && region->first <= covered; ++region) {
    covered = std::max(covered, region->first + region->second);
    if (covered - start >= bytes) return true;
  }
  return false;
}

Window* find_window(Context id) {
  const auto& windows = singleton<Windows>();
  const auto position = windows.find(id);
  return position == windows.end() ? nullptr : position->second;
}

std::vector<const Window*> all_windows() {
  std::vector<const Window*> windows;
  for (const auto& [id, window] : singleton<Windows>()) windows.push_back(window);
  return windows;
}

bool may_share_memory() {
  return shared_windows > 0 || has_mapped_shared_memory.load(std::memory_order_relaxed);
}

Ref<Window> window_create(Address base, Exposure exposure, const Hints& hints, Comm& comm) {
  auto window = make_ref<Window>(comm, Flavor::kCreate, hints);
  window->base = base;
  exchange_exposures(*window, exposure);
  return window;
}

Ref<Window> window_allocate(Exposure exposure, const Hints& hints, Comm& comm) {
  auto window = make_ref<Window>(comm, Flavor::kAllocate, hints);
  const bool shares_pages = SharedPages::are_worth_having(exposure.size) && comm.size() > 1;
  const Count granule = shares_pages ? sysconf(_SC_PAGESIZE) : 1;
  try {
    window->allocated = allocate_for_program(exposure.size, hints, granule);
    if (shares_pages) window->shared_pages = SharedPages::map_at(address_of(window->allocated.get()), exposure.size);
    if (window->shared_pages) exposure.pages_offset = window->shared_pages->offset();
  } catch (const std::bad_alloc&) {
    exposure.size = kNoMemory;
  }
  window->base = address_of(window->allocated.get());
  exchange_exposures(*window, exposure);
  return window;
}

Ref<Window> window_allocate_shared(Exposure exposure, const Hints& hints, Comm& comm) {
  const auto& peers = comm.members().peers();
  const auto remote = std::ranges::find_if_not(peers, shares_memory_with);
  if (remote != peers.end()) refuse(problem::WindowNoSharedMemory{remote - peers.begin()});
  auto window = make_ref<Window>(comm, Flavor::kShared, hints);
  exchange_exposures(*window, exposure);
  Count total = 0;
  for (const Target& target : window->targets) total = checked_add(total, target.exposure.size);

  window->mapping_offset = allot_for_all(*window->comm, total);
  window->mapping = job_memory().map(window->mapping_offset, total);
  Address next = address_of(window->mapping.get());
  for (Target& target : window->targets) target.shared_base = std::exchange(next, next + target.exposure.size);
  window->base = window->targets[window->rank()].shared_base;
  run(barrier(*window->comm)).throw_if_failed();
  return window;
}

Ref<Window> window_create_dynamic(const Hints& hints, Comm& comm) {
  auto window = make_ref<Window>(comm, Flavor::kDynamic, hints);
  exchange_exposures(*window, {});
  return window;
}

void window_free(Window& window) {
  window.prepare_to_free();
  // Other ranks may still be accessing this rank's memory under a lock.
  run(barrier(*window.comm)).throw_if_failed();
  if (window.mapping && window.rank() == 0) {
    job_memory().discard(window.mapping_offset, static_cast<Count>(window.mapping.get_deleter().bytes));
  }
  window.release();
}

SharedMemory window_shared_query(const Window& window, int rank) {
  if (window.flavor != Flavor::kShared) {
    return rank == window.rank() ? SharedMemory{window.base, window.own()} : SharedMemory{0, {}};
  }
  if (rank == kProcNull) {
    auto has_memory = [](const Target& target) { return target.exposure.size > 0; };
    rank = static_cast<int>(std::ranges::find_if(window.targets, has_memory) - window.targets.begin()) % window.size();
  }
  const Target& target = window.targets[rank];
  // An empty part has an address only where programs may count on the parts being contiguous.
  const bool has_address = target.exposure.size > 0 || window.hints.get("alloc_shared_noncontig") != "true";
  return {has_address ? target.shared_base : 0, target.exposure};
}

}  // namespace strictmpi
