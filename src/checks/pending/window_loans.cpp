#include "checks/pending/window_loans.h"

#include <absl/container/flat_hash_map.h>
#include <absl/container/node_hash_map.h>

#include "checks/memory/heap.h"
#include "checks/windows/per_window.h"

namespace strictmpi::checks {
namespace {

// An epoch can last the whole run. Beyond so many accesses, the earlier ones are no longer followed.
constexpr std::size_t kMostAccesses = 1 << 17;
constexpr std::size_t kFirstTidying = 64;

struct LentRegion {
  LentRegion(Address base, Count bytes, Loan::Purpose purpose)
      : call(current_call()), loan({Buffer::of_bytes(pointer_to(base), bytes), Use::kRead, "base"}, purpose, call) {
    loan.open();
  }

  const Call call;
  Loan loan;
};

struct WindowLoans {
  absl::node_hash_map<Address, LentRegion> regions;
  absl::flat_hash_map<int, std::vector<Ref<PendingOperation>>> accesses;
  std::size_t access_count = 0;
  std::size_t tidy_at = kFirstTidying;
};

WindowLoans& loans_of(const Window& window) {
  return PerWindow<WindowLoans>::of(window);
}

// Accesses with requests can be completed one by one.
void tidy(WindowLoans& loans) {
  const bool gives_up = loans.access_count > kMostAccesses;
  loans.access_count = 0;
  for (auto& [rank, operations] : loans.accesses) {
    for (const auto& operation : operations) {
      if (gives_up) operation->stop_following();
    }
    std::erase_if(operations, [](const auto& operation) { return !operation->is_pending(); });
    loans.access_count += operations.size();
  }
  loans.tidy_at = std::clamp(2 * loans.access_count, kFirstTidying, kMostAccesses + 1);
}

}  // namespace

void lend_window_memory(const Window& window, Address base, Count bytes) {
  if (bytes == 0) return;
  const auto purpose = window.flavor == Flavor::kDynamic ? Loan::Purpose::kAttachment : Loan::Purpose::kWindow;
  watch_heap_block(base);
  loans_of(window).regions.try_emplace(base, base, bytes, purpose);
}

void take_back_window_memory(const Window& window, Address base) {
  loans_of(window).regions.erase(base);
}

void report_window_memory_out_of_scope(const Window& window) {
  // Attached memory can be many regions, and leaving one attached is only unwise.
  if (window.flavor != Flavor::kCreate) return;
  for (auto& [base, region] : loans_of(window).regions) region.loan.report_if_out_of_scope();
}

void add_origin_buffers(const Window& window, int rank, Ref<PendingOperation> operation) {
  WindowLoans& loans = loans_of(window);
  loans.accesses[rank].push_back(std::move(operation));
  if (++loans.access_count >= loans.tidy_at) tidy(loans);
}

void return_origin_buffers(const Window& window, int rank) {
  WindowLoans& loans = loans_of(window);
  const auto operations = loans.accesses.find(rank);
  if (operations == loans.accesses.end()) return;
  for (const auto& operation : operations->second) operation->collected();
  loans.access_count -= operations->second.size();
  operations->second.clear();
}

void end_window_loans(const Window& window) {
  PerWindow<WindowLoans>::forget(window);
}

}  // namespace strictmpi::checks
