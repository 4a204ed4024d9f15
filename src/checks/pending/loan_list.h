#pragma once

#include "checks/pending/loan.h"

namespace strictmpi::checks {

// Owns some loans, in the order in which they were added.
class LoanList {
 public:
  struct Position {
    Loan& operator*() const { return *loan; }
    void operator++() { loan = loan->next; }
    bool operator==(const Position&) const = default;

    Loan* loan;
  };

  LoanList() = default;
  LoanList(const LoanList&) = delete;
  ~LoanList() { delete_from(first_); }

  Position begin() const { return {first_}; }
  static Position end() { return {nullptr}; }

  Loan& add(const BufferUse& lent, Loan::Purpose purpose, const Call& call) {
    Loan* loan = new Loan(lent, purpose, call);
    *std::exchange(last_link_, &loan->next) = loan;
    return *loan;
  }

  void keep_first(int count) {
    for (last_link_ = &first_; count > 0; --count) last_link_ = &(*last_link_)->next;
    delete_from(std::exchange(*last_link_, nullptr));
  }

 private:
  static void delete_from(Loan* first) {
    while (first != nullptr) delete std::exchange(first, first->next);
  }

  Loan* first_ = nullptr;
  Loan** last_link_ = &first_;
};

}  // namespace strictmpi::checks
