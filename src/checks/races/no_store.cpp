#include "checks/races/no_store.h"

#include "checks/common/per_window.h"
#include "checks/memory/checksum.h"
#include "checks/races/assertions.h"
#include "checks/races/window_blocks.h"
#include "generated/catalogue.h"
#include "runtime/errors/unchecked.h"
#include "runtime/windows/shared_pages.h"
#include "runtime/windows/synchronization.h"

namespace strictmpi::checks {
namespace {

// The bytes that may be summed for a window that has not had the assertion yet. A block counts as at least a cache
// line.
constexpr Count kBudgetBytes = 256 << 20;

struct StoreWatch {
  explicit StoreWatch(const Window& window) : window(window) {}

  const Window& window;
  bool is_watching = false;
  bool is_in_fence = false;
  bool has_been_asserted = false;
  Count budget = kBudgetBytes;
  // The site of the epoch's latest store, if instrumentation or an MPI call has shown one.
  Site store;
  // The blocks' checksums at the start of the epoch. The list is empty if none were taken.
  std::vector<std::uint64_t> checksums;
  std::optional<std::uint64_t> direct_writes_before;
  // The blocks that other ranks have written, by the parity of the fences before the access, since accesses of two
  // epochs can be arriving at once.
  std::array<std::vector<bool>, 2> remote_writes;
  Count fences_before = 0;
  // Set from look_for_stores() until the call is judged.
  std::optional<std::vector<Count>> changed_blocks;
};

StoreWatch& watch_of(const Window& window) {
  return PerWindow<StoreWatch>::of(window);
}

std::uint64_t checksum_of_block(const WindowBlocks& blocks, Count index) {
  return checksum_of_bytes(blocks.block(index));
}

bool is_written_remotely(const StoreWatch& watch, Count block) {
  const std::vector<bool>& written = watch.remote_writes[watch.fences_before % 2];
  return !written.empty() && written[block];
}

void judge(StoreWatch& watch) {
  const std::optional<std::vector<Count>> changed = std::exchange(watch.changed_blocks, std::nullopt);
  if (!changed) return;
  // A direct write is announced only afterwards, which only a fence waits for.
  const bool knows_all_writes = watch.window.epochs.fences != watch.fences_before ||
                                (watch.direct_writes_before && direct_write_count() == watch.direct_writes_before);
  auto is_stored = [&](Count block) { return knows_all_writes && !is_written_remotely(watch, block); };
  if (Epochs::is_open(watch.store) || std::ranges::any_of(*changed, is_stored)) {
    report_false_assertion("MPI_MODE_NOSTORE", current_call(), phrase::has_stored(), role::kWritten, watch.store);
  } else if (watch.checksums.empty() && watch.window.own().size > 0) {
    note_unchecked(Unchecked::kNoStore);
  }
}

bool pays_for_checksums(StoreWatch& watch, const WindowBlocks& blocks) {
  // In a shared window, another rank could be storing for an epoch of its own.
  if (watch.window.flavor == Flavor::kShared || !may_take_checksums()) return false;
  const Count cost = std::max(blocks.memory().length(), blocks.size() * Count{kCacheLine});
  if (watch.has_been_asserted) return true;
  if (cost > watch.budget) return false;
  watch.budget -= cost;
  return true;
}

}  // namespace

void look_for_stores(const Window& window, unsigned assertions) {
  if ((assertions & kNoStore) == 0) return;
  // Sharing the clock records the coalesced stores that are still open.
  share_clock();
  StoreWatch& watch = watch_of(window);
  watch.has_been_asserted = true;
  if (!watch.is_watching) return;
  const WindowBlocks blocks(window);
  watch.changed_blocks.emplace();
  for (Count index = 0; index < std::ssize(watch.checksums); ++index) {
    if (checksum_of_block(blocks, index) != watch.checksums[index]) watch.changed_blocks->push_back(index);
  }
}

void judge_and_watch_for_stores(const Window& window) {
  // The open coalesced stores are recorded first, so that they are not attributed to the new epoch.
  share_clock();
  StoreWatch& watch = watch_of(window);
  judge(watch);
  watch.is_watching = true;
  watch.is_in_fence = false;
  watch.store = {};
  watch.direct_writes_before = direct_write_count();
  // Only after a fence can writes of the new epoch have arrived already.
  if (watch.fences_before == window.epochs.fences) watch.remote_writes[window.epochs.fences % 2].clear();
  watch.fences_before = window.epochs.fences;
  watch.remote_writes[(window.epochs.fences + 1) % 2].clear();

  const WindowBlocks blocks(window);
  watch.checksums.resize(pays_for_checksums(watch, blocks) ? blocks.size() : 0);
  for (Count index = 0; index < std::ssize(watch.checksums); ++index)
    watch.checksums[index] = checksum_of_block(blocks, index);
}

void note_fence_entered(const Window& window) {
  watch_of(window).is_in_fence = true;
}

void stop_watching_for_stores(const Window& window) {
  watch_of(window).is_watching = false;
}

void note_store(const Window& window, Site site) {
  StoreWatch& watch = watch_of(window);
  // A get into the window is a store too, and is noted only as the fence completes it.
  if (watch.is_watching || watch.changed_blocks) watch.store = site;
}

// Windows can share memory, so the write is noted for all of them.
void note_remote_write(const Window& window, const IncomingAccess& access) {
  const AccessInfo& info = access.fragment.info;
  // A small put can be repeated without a record, after this rank has left the fence that it is still in.
  const bool may_be_repeated = access.fragment.is_done;
  auto mark = [&](StoreWatch& watch, Count fences) {
    const WindowBlocks blocks(watch.window);
    std::vector<bool>& written = watch.remote_writes[fences % 2];
    written.resize(blocks.size());
    for (const auto [offset, bytes] : access.segments) {
      const Interval memory = Interval{offset, offset + bytes}.shifted(window.base);
      blocks.for_each_within(memory, [&](Count index) { written[index] = true; });
    }
  };
  if (info.epoch == EpochKind::kFence) watch_of(window);
  for (auto& [id, watch] : PerWindow<StoreWatch>::all()) {
    const bool is_of_fence = &watch.window == &window && info.epoch == EpochKind::kFence;
    if (is_of_fence || !watch.checksums.empty()) mark(watch, is_of_fence ? info.fences : watch.fences_before);
    if (may_be_repeated && watch.is_in_fence) mark(watch, watch.fences_before + 1);
  }
}

void forget_stores(const Window& window) {
  PerWindow<StoreWatch>::forget(window);
}

}  // namespace strictmpi::checks
