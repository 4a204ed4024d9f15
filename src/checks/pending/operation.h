#pragma once

#include "checks/pending/loan_list.h"
#include "runtime/p2p/partitioned.h"

namespace strictmpi::checks {

// Reports a pending operation whose buffer the current call must not use so. Returns whether there is one.
bool report_if_in_use(const BufferUse& use, const Call& made = kUnknownCall);

// The buffers of one request, which are lent from each start until the program learns of its completion.
class PendingOperation : public Watcher, public Pooled {
 public:
  // It is made in that call, which has to outlast it.
  PendingOperation(std::span<const BufferUse> uses, Loan::Purpose purpose, const Call& call);

  STRICTMPI_HOT ~PendingOperation() override = default;

  bool is_pending() const { return is_pending_; }

  // For one that is never started again.
  void stop_following();
  // Of a partitioned send, only those that have been marked as ready are off limits.
  void lend_partitions(const Counts& partitions, Count of);

  void starting() final;
  std::shared_ptr<Problem> data_arriving(Count bytes) final;
  void data_paused() final;
  void started() final;
  void completed(bool is_awaited) final;
  void collected() final;
  void abandoned() final;

 private:
  STRICTMPI_RARE void lend_what_fits(const BufferUse& use, Loan::Purpose purpose);
  bool report_if_restricted(const Loan& loan, bool is_persistent) const;
  void check_restart();
  STRICTMPI_RARE std::shared_ptr<Problem> refuse_data();
  STRICTMPI_RARE void warn_of_shortage() const;

  const Call& call_;
  LoanList loans_;
  // That of a receive, until a message has met it.
  Ref<Shortage> shortage_;
  // The loans after the first are those of partitions, which last for one run.
  bool has_partitions_ = false;
  bool is_pending_ = false;
  bool has_data_ = false;
  bool is_being_written_ = false;
  bool is_refused_ = false;
};

void lend_partitions(const Partitioned& send, const Counts& partitions);

}  // namespace strictmpi::checks
