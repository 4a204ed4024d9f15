#include "runtime/progress/flow_control.h"

#include "runtime/config/timeouts.h"
#include "runtime/progress/engine.h"

namespace strictmpi {
namespace {

constexpr Count kBytesBeforeProgress = 1 << 20;
constexpr Count kInitialCreditLimit = 16 << 20;

Count credit_limit = kInitialCreditLimit;

}  // namespace

void apply_flow_control() {
  if (FlowControlCredit::total_bytes < kBytesBeforeProgress) return;
  engine().progress();
  while (FlowControlCredit::total_bytes > credit_limit) {
    auto has_shrunk = [before = FlowControlCredit::total_bytes] { return FlowControlCredit::total_bytes < before; };
    if (!engine().wait_until(has_shrunk, no_edges, Clock::now() + timeout::kFlowControl))
      credit_limit = 2 * FlowControlCredit::total_bytes;
  }
}

}  // namespace strictmpi
