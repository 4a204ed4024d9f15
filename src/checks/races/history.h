// The access history of the RMA race detector. A record is dropped once a later access subsumes it, so the history
// stays small while accesses are synchronized. Dropping a record can only hide a race.
#pragma once

#include "checks/races/access.h"
#include "runtime/base/intrusive_list.h"
#include "runtime/base/pooled.h"
#include "runtime/protocol/interval_index.h"

namespace strictmpi::checks {

// The accesses to one rank's part of a window that a later access could still race with.
class AccessHistory {
 public:
  struct Record : IntervalIndex::Node, Pooled {
    Record(const StridedInterval& interval, WindowAccess access) : Node(interval), access(std::move(access)) {}

    const WindowAccess access;
    ListLinks<Record> links;
  };

  // Checks two concurrent accesses, and returns whether a finding was reported.
  using ConflictCheck = absl::FunctionRef<bool(const Record& earlier, const Record& later, Interval common)>;

  // Beyond this many records, the oldest are forgotten.
  static constexpr Count kMaxRecords = 1 << 17;

  AccessHistory() = default;
  AccessHistory(const AccessHistory&) = delete;
  ~AccessHistory();

  Count size() const { return index_.size(); }
  // Records the access, and calls `check_conflict` for each recorded access that overlaps it and is concurrent with it.
  void add(const StridedInterval& interval, const WindowAccess& access, ConflictCheck check_conflict);
  // Calls `visit` for each recorded access that overlaps the access and is concurrent with it, until it returns true.
  void visit_concurrent(const StridedInterval& interval, const WindowAccess& access,
                        absl::FunctionRef<bool(const Record& earlier, Interval common)> visit);
  bool has_any_within(Interval memory, absl::FunctionRef<bool(const Record&)> is_wanted);
  void forget_if(absl::FunctionRef<bool(const Record&)> is_obsolete);
  void forget_within(Interval memory, absl::FunctionRef<bool(const Record&)> is_obsolete);

 private:
  static ListLinks<Record>& links_of(Record& record) { return record.links; }
  void add_part(const StridedInterval& interval, const WindowAccess& access, ConflictCheck check_conflict);
  void forget(Record& record);

  IntervalIndex index_;
  IntrusiveList<Record> by_age_;
};

}  // namespace strictmpi::checks
