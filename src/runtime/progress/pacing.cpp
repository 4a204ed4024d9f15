#include "runtime/progress/pacing.h"

#include "runtime/progress/engine.h"

namespace strictmpi {
namespace {

constexpr Count kBytesBeforeLooking = 1 << 20;
constexpr Count kFirstAllowance = 16 << 20;
constexpr std::chrono::seconds kPatienceWithPeers{1};

Count allowance = kFirstAllowance;

}  // namespace

void keep_pace() {
  if (Burden::total_bytes < kBytesBeforeLooking) return;
  engine().progress();
  while (Burden::total_bytes > allowance) {
    auto has_shrunk = [before = Burden::total_bytes] { return Burden::total_bytes < before; };
    if (!engine().wait_until(has_shrunk, needs_nothing, Clock::now() + kPatienceWithPeers))
      allowance = 2 * Burden::total_bytes;
  }
}

}  // namespace strictmpi
