// Translates between MPI_Status and the engine's Status. The hidden fields, which hold the size and whether the
// operation was cancelled, are laid out by each ABI's abi.h.
#pragma once

#include "api/c/arguments.h"
#include "checks/reports/reporter.h"
#include "generated/catalogue.h"

namespace strictmpi::api {

inline Status status_from_abi(const MPI_Status& raw) {
  Status status{.source = rank_from_abi(raw.MPI_SOURCE), .tag = tag_from_abi(raw.MPI_TAG)};
  load_hidden(raw, status);
  return status;
}

// Leaves MPI_ERROR alone, which only calls that complete several requests may set.
inline void store_status(const Status& status, MPI_Status& raw) {
  raw.MPI_SOURCE = rank_to_abi(status.source);
  raw.MPI_TAG = tag_to_abi(status.tag);
  store_hidden(status, raw);
  if (status.is_cancelled) store_subject(Status::kCancelledOperation, raw);
}

// Validates a status that the call needs, and which therefore cannot be MPI_STATUS_IGNORE.
template <class Raw>
Raw& given_status(Raw* raw, Name name) {
  return *checks::pointer(raw == MPI_STATUS_IGNORE ? nullptr : raw, name);
}

// Changes a hidden field of a status.
template <class T>
void set_hidden(MPI_Status& raw, T Status::*field, std::type_identity_t<T> value) {
  Status status = status_from_abi(raw);
  status.*field = value;
  store_hidden(status, raw);
}

inline void set_elements(MPI_Status& raw, const Datatype& type, Count elements) {
  set_hidden(raw, &Status::bytes, type.layout->bytes_in(elements));
  set_hidden(raw, &Status::subject, Status::subject_of(*type.layout));
}

// An output argument for a status or an array of statuses, which the program may ignore.
class StatusOut {
 public:
  StatusOut(MPI_Status* raw, Count length, Name name)
      : statuses_(raw == MPI_STATUS_IGNORE || is_fortrans_single_ignore(raw, length, name)
                      ? std::span<MPI_Status>()
                      : checks::room(raw, length, name)) {
    if (statuses_.size() > 1) checks::refuse_if_shorter(raw, length, sizeof *raw, name);
    // mpif.h lets a program pass a single integer.
    if (statuses_.size() == 1 && fortran_call() != nullptr)
      checks::refuse_if_shorter(raw, MPI_F_STATUS_SIZE, sizeof(int), name);
  }

  bool is_ignored() const { return statuses_.empty(); }

  void set(std::size_t index, const Status& status) const {
    if (!statuses_.empty()) store_status(status, statuses_[index]);
  }
  void set_error(std::size_t index, int code) const {
    if (!statuses_.empty()) statuses_[index].MPI_ERROR = code;
  }
  // For a test or probe that fails. The visible fields and the count stay as they are, as on other MPIs.
  void set_undefined() const {
    if (!statuses_.empty()) store_subject(Status::kNoOperation, statuses_.front());
  }
  void set_empty(std::size_t index) const {
    set(index, {});
    set_error(index, MPI_SUCCESS);
  }

  void operator=(const Status& status) const { set(0, status); }
  // The status is written even if the operation failed.
  void operator=(const Outcome& outcome) const {
    set(0, outcome.status);
    outcome.throw_if_failed();
  }

 private:
  // Fortran's MPI_STATUS_IGNORE is a variable with room for one status, which common MPIs would write past.
  static bool is_fortrans_single_ignore(const void* raw, Count length, Name name) {
    if (fortran_call() == nullptr || (raw != MPI_F_STATUS_IGNORE && raw != MPI_F08_STATUS_IGNORE)) return false;
    if (length > 1) checks::report(problem::ArgumentTooShort{name.text(), length, "MPI_STATUS_IGNORE", 1});
    return true;
  }

  std::span<MPI_Status> statuses_;
};

}  // namespace strictmpi::api
