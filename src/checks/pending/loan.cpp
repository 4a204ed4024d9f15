#include "checks/pending/loan.h"

#include <absl/container/flat_hash_map.h>
#include <absl/container/flat_hash_set.h>

#include "checks/pending/checksum.h"
#include "checks/reports/reporter.h"
#include "generated/catalogue.h"
#include "runtime/base/immortal.h"
#include "runtime/datatypes/numbers.h"

namespace strictmpi::checks {
namespace {

// Up to this size a checksum costs less than the message does.
constexpr Count kAlwaysSummedBytes = 4096;
constexpr Count kShareSummed = 32;

// Apart, since any number of readers can share memory.
struct Loans : MadeAtLoad {
  PatchIndex read;
  PatchIndex written;
  PatchIndex kept;
  absl::flat_hash_set<StackId> excused_sites;
};

[[gnu::noinline]] bool may_sum_whole(Count bytes, StackId site) {
  return immortal<absl::flat_hash_map<StackId, ChecksumBudget>>()[site].grants(bytes, bytes / kShareSummed);
}

PatchIndex& index_for(Loan::Purpose purpose, Use use) {
  auto& loans = immortal<Loans>();
  if (purpose != Loan::Purpose::kTransfer) return loans.kept;
  return use == Use::kWrite ? loans.written : loans.read;
}

}  // namespace

Loan::Loan(const BufferUse& lent, Purpose purpose, const Call& call)
    : lent(lent),
      purpose(purpose),
      call(call),
      index_(index_for(purpose, lent.use)),
      whole_({first_byte_of(lent.buffer), lent.buffer.bytes()}, *this),
      frame_(first_byte_of(lent.buffer)) {
  if (!lent.buffer.is_contiguous()) find_parts();
}

void Loan::find_parts() {
  extras_ = std::make_unique<Extras>();
  for_each_patch_with_gaps(lent.buffer, [this](const Patch& patch) { extras_->parts.emplace_back(patch, *this); });
}

bool Loan::may_meet_another() const {
  const auto& loans = immortal<Loans>();
  const Patch run = Patch::of({whole_.patch.begin, whole_.patch.begin + whole_.patch.width});
  return !is_one_run() || loans.written.may_meet(run) || (lent.use == Use::kWrite && loans.read.may_meet(run));
}

void Loan::open() {
  if (std::exchange(is_open_, true)) return;
  is_excused_ = false;
  extras_ || is_instrumented ? open_with_extras() : index_.insert(whole_);
}

void Loan::open_with_extras() {
  for (Entry& entry : entries()) index_.insert(entry);
  if (!is_instrumented || purpose != Purpose::kTransfer) return;
  if (!extras_) extras_ = std::make_unique<Extras>();
  extras_->mark.emplace(lent.buffer, lent.use == Use::kWrite ? Mark::kWritten : Mark::kRead);
}

void Loan::close() {
  if (!std::exchange(is_open_, false)) return;
  checksum_.reset();
  extras_ ? close_with_extras() : index_.erase(whole_);
}

void Loan::close_with_extras() {
  for (Entry& entry : entries()) index_.erase(entry);
  extras_->mark.reset();
}

std::uint64_t Loan::checksum() const {
  const MovingDataOf moving(call);
  // A single word is its own checksum.
  const Patch& run = whole_.patch;
  if (!extras_ && run.width == sizeof(std::uint64_t)) return load<std::uint64_t>(pointer_to(run.begin));
  if (!extras_ && run.width == sizeof(std::uint32_t)) return load<std::uint32_t>(pointer_to(run.begin));
  return checksum_of(lent.buffer, is_summed_whole_);
}

void Loan::take_checksum() {
  if (!is_open_ || is_excused_ || is_scope_told_ || purpose != Purpose::kTransfer || !may_take_checksums()) return;
  const Count bytes = whole_.patch.width;
  is_summed_whole_ = bytes <= kAlwaysSummedBytes || may_sum_whole(bytes, call.site.stack);
  checksum_ = checksum();
}

void Loan::verify_checksum() {
  if (checksum_ && !is_excused_ && !is_scope_told_ && checksum() != checksum_) report_change();
}

void Loan::report_change() {
  if (immortal<Loans>().excused_sites.contains(call.site.stack)) return;
  is_excused_ = true;
  Problem problem = problem::BufferModified{.parameter = lent.name.text(), .function = call.site.function->name};
  problem.show(role::kStarted, call);
  // Which call it is that sees a change to a receive buffer depends on timing.
  if (lent.use == Use::kRead) problem.show(role::kCompleting, current_call());
  report(std::move(problem));
}

void Loan::excuse() {
  is_excused_ = true;
  immortal<Loans>().excused_sites.insert(call.site.stack);
}

std::shared_ptr<Problem> Loan::report_out_of_scope() {
  Problem problem = problem::BufferOutOfScope{.parameter = lent.name.text(), .borrower = borrower()};
  problem.show(role::kDefault, call);
  if (!std::exchange(is_scope_told_, true)) report(problem);
  problem.is_told = true;
  return std::make_shared<Problem>(std::move(problem));
}

std::string Loan::borrower() const {
  const bool is_window = purpose == Purpose::kWindow || purpose == Purpose::kAttachment;
  return is_window ? phrase::a_window() : phrase::a_pending(call.site.function->name);
}

[[gnu::noinline]] Loan* search_for_loan(PatchIndex& index, const Buffer& buffer) {
  Loan* found = nullptr;
  auto is_hit = [&](PatchIndex::Node& node) {
    Loan* loan = static_cast<Loan::Entry&>(node).loan;
    if (shared_byte(buffer, loan->lent.buffer)) found = loan;
    return found != nullptr;
  };
  for_each_patch(buffer, [&](const Patch& patch) {
    if (found == nullptr) index.search(patch, is_hit);
  });
  return found;
}

static Loan* find_loan(PatchIndex& index, const Buffer& buffer) {
  if (index.empty() || (buffer.is_contiguous() && !index.may_meet({first_byte_of(buffer), buffer.bytes()})))
    return nullptr;
  return search_for_loan(index, buffer);
}

Loan* conflicting_loan(const Buffer& buffer, Use use) {
  auto& loans = immortal<Loans>();
  Loan* writer = find_loan(loans.written, buffer);
  return writer == nullptr && use == Use::kWrite ? find_loan(loans.read, buffer) : writer;
}

bool report_if_lent(Interval memory, absl::FunctionRef<Witness()> releasing_call) {
  const Buffer released = Buffer::of_bytes(pointer_to(memory.begin), memory.length());
  Loan* loan = conflicting_loan(released, Use::kWrite);
  if (loan == nullptr) loan = find_loan(immortal<Loans>().kept, released);
  if (loan == nullptr) return false;

  loan->excuse();
  Problem problem = loan->purpose == Loan::Purpose::kAttachment
                        ? Problem(problem::WindowFreedAttached{})
                        : problem::BufferFreedEarly{.parameter = loan->lent.name.text(), .borrower = loan->borrower()};
  problem.show(role::kFreed, releasing_call());
  problem.show(role::kInUse, loan->call);
  report(std::move(problem));
  return true;
}

}  // namespace strictmpi::checks
