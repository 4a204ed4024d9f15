#pragma once

#include "checks/pending/loan.h"

namespace strictmpi::checks {

// Owns some loans, in the order in which they were added. The first, which is mostly the only one, lies within.
class LoanList {
 public:
  struct Position {
    Loan& operator*() const { return *loan; }
    void operator++() { loan = loan->next; }
    bool operator==(const Position&) const = default;

    Loan* loan;
  };

  LoanList() {}  // NOLINT(modernize-use-equals-default): that would be deleted, for the union
  LoanList(const LoanList&) = delete;
  ~LoanList() { clear(); }

  Position begin() const { return {front_}; }
  static Position end() { return {nullptr}; }

  Loan& add(const BufferUse& lent, Loan::Purpose purpose, const Call& call) {
    if (front_ != nullptr) return add_further(lent, purpose, call);
    return *(front_ = back_ = std::construct_at(&first_, lent, purpose, call));
  }

  // It must not be empty.
  void keep_first_only() {
    if (first_.next != nullptr) delete_further();
  }

  void clear() {
    if (std::exchange(front_, nullptr) == nullptr) return;
    keep_first_only();
    std::destroy_at(&first_);
  }

 private:
  [[gnu::noinline]] Loan& add_further(const BufferUse& lent, Loan::Purpose purpose, const Call& call) {
    back_->next = new Loan(lent, purpose, call);
    return *(back_ = back_->next);
  }

  [[gnu::noinline]] void delete_further() {
    while (first_.next != nullptr) delete std::exchange(first_.next, first_.next->next);
    back_ = &first_;
  }

  Loan* front_ = nullptr;
  Loan* back_ = nullptr;
  union {
    Loan first_;
  };
};

}  // namespace strictmpi::checks
