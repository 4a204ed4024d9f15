#include "checks/pending/operation.h"

#include "checks/races/local_accesses.h"
#include "checks/reports/reporter.h"
#include "generated/catalogue.h"

namespace strictmpi::checks {
namespace {

STRICTMPI_RARE void report_in_use(const BufferUse& use, const Call& made, Loan& loan) {
  loan.excuse();
  report(problem::BufferInUse{.parameter = use.name.text(),
                              .address = hexadecimal(shared_byte(use.buffer, loan.lent.buffer).value()),
                              .other = loan.lent.name.text(),
                              .borrower = loan.borrower(),
                              .made = made,
                              .started = loan.call});
}

}  // namespace

bool report_if_in_use(const BufferUse& use, const Call& made) {
  Loan* loan = use.placement.has_finding ? nullptr : conflicting_loan(use.buffer, use.use);
  if (loan != nullptr) report_in_use(use, made, *loan);
  return loan != nullptr;
}

PendingOperation::PendingOperation(std::span<const BufferUse> uses, Loan::Purpose purpose, const Call& call)
    : call_(call) {
  for (const BufferUse& use : uses) {
    if (use.placement.shortage) {
      lend_what_fits(use, purpose);
    } else {
      loans_.add(use, purpose, call_);
    }
  }
}

// What lies past the end of its memory is no part of the buffer, and has been told of.
void PendingOperation::lend_what_fits(const BufferUse& use, Loan::Purpose purpose) {
  shortage_ = use.placement.shortage;
  BufferUse fitting = use;
  fitting.buffer.count = shortage_->room / use.buffer.layout->size();
  if (fitting.buffer.count > 0) loans_.add(fitting, purpose, call_);
}

void PendingOperation::lend_partitions(const Counts& partitions, Count of) {
  const BufferUse& whole = (*loans_.begin()).lent;
  const Count length = whole.buffer.length() / of;
  has_partitions_ = true;
  for (const Count partition : partitions) {
    const BufferUse part{whole.buffer.slice(partition * length, length), Use::kRead, whole.name, whole.placement};
    const bool has_conflict = report_if_in_use(part, call_);
    Loan& loan = loans_.add(part, Loan::Purpose::kTransfer, call_);
    loan.open();
    if (!has_conflict && !part.placement.has_finding) loan.take_checksum();
  }
}

void PendingOperation::stop_following() {
  is_pending_ = false;
  loans_.clear();
}

[[gnu::noinline]] bool PendingOperation::report_if_restricted(const Loan& loan, bool is_persistent) const {
  return report_if_in_use(loan.lent, is_persistent ? call_ : kUnknownCall);
}

[[gnu::noinline]] void PendingOperation::check_restart() {
  for (Loan& loan : loans_) {
    if (!loan.report_if_out_of_scope()) is_still_there(loan.lent.buffer, loan.lent.use, loan.lent.name, call_);
  }
}

STRICTMPI_HOT void PendingOperation::starting() {
  const bool is_persistent = &ActiveCall::current->function() != call_.site.function;
  if (is_persistent) check_restart();
  bool has_conflict = false;
  for (Loan& loan : loans_) {
    if (loan.purpose != Loan::Purpose::kTransfer) continue;
    if (loan.may_meet_another()) has_conflict |= report_if_restricted(loan, is_persistent);
    if (loan.lent.use == Use::kRead) note_buffer_use(loan.lent.buffer, Use::kRead, call_.site);
  }
  for (Loan& loan : loans_) {
    loan.open();
    if (has_conflict || loan.lent.placement.has_finding) loan.excuse();
  }
  is_pending_ = true;
  has_data_ = false;
  is_being_written_ = false;
  is_refused_ = false;
}

STRICTMPI_HOT void PendingOperation::started() {
  for (Loan& loan : loans_) {
    if (loan.lent.use == Use::kRead || !has_data_) loan.take_checksum();
  }
}

std::shared_ptr<Problem> PendingOperation::refuse_data() {
  is_refused_ = true;
  return std::make_shared<Problem>(shortage_->refusal);
}

STRICTMPI_HOT std::shared_ptr<Problem> PendingOperation::data_arriving(Count bytes) {
  if (shortage_ && bytes > shortage_->room) return refuse_data();
  if (!is_pending_) return nullptr;
  for (Loan& loan : loans_) {
    if (loan.lent.use == Use::kRead) continue;
    // The data could land on the library's own frames.
    if (std::shared_ptr<Problem> problem = loan.report_if_out_of_scope()) return problem;
    loan.verify_checksum();
    loan.forget_checksum();
  }
  has_data_ = true;
  is_being_written_ = true;
  return nullptr;
}

void PendingOperation::data_paused() {
  if (!std::exchange(is_being_written_, false)) return;
  for (Loan& loan : loans_) {
    if (loan.lent.use == Use::kWrite) loan.take_checksum();
  }
}

STRICTMPI_HOT void PendingOperation::completed(bool is_awaited) {
  if (!is_awaited) data_paused();
}

STRICTMPI_HOT void PendingOperation::collected() {
  if (!is_pending_) return;
  for (Loan& loan : loans_) {
    if (!loan.report_if_out_of_scope()) loan.verify_checksum();
    if (has_data_ && loan.lent.use == Use::kWrite) note_buffer_use(loan.lent.buffer, Use::kWrite, call_.site);
  }
  if (shortage_ && !is_refused_) warn_of_shortage();
  abandoned();
}

void PendingOperation::warn_of_shortage() const {
  Problem warning = shortage_->warning;
  warning.blame(call_);
  report(std::move(warning));
}

void PendingOperation::abandoned() {
  is_pending_ = false;
  if (has_partitions_) loans_.keep_first_only();
  for (Loan& loan : loans_) loan.close();
}

void lend_partitions(const Partitioned& send, const Counts& partitions) {
  if (send.watcher) static_cast<PendingOperation&>(*send.watcher).lend_partitions(partitions, send.partitions());
}

}  // namespace strictmpi::checks
