#pragma once

#include "checks/pending/loan.h"
#include "runtime/requests/request.h"
#include "runtime/windows/window.h"

namespace strictmpi::checks {

// The buffer arguments of the current call, which each form of a call uses for a different time.
class CallBuffers {
 public:
  // Abseil's own destructor is never inlined.
  ~CallBuffers() { uses_.clear(); }

  void add(const Buffer& buffer, Use use, Name name, Placement placement = {}) {
    uses_.emplace_back(buffer, use, name, std::move(placement));
  }

  bool have_finding() const;

  // The call uses them itself, and at once.
  void use_now() const;
  Outcome run(const Ref<Request>& request) const;
  Ref<Request> lend_to(Ref<Request> request, Loan::Purpose purpose = Loan::Purpose::kTransfer) const;
  // They are lent as above, or until the accesses to that rank are completed.
  Ref<Request> start_access(Ref<Request> request, const Window& window, int rank) const;

 private:
  absl::InlinedVector<BufferUse, 2> uses_;
};

}  // namespace strictmpi::checks
