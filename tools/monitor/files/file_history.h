// The accesses to one file that may yet conflict with another, and the conflicts among them.
//
// The standard's unit is the sequence: what is done through one handle between two syncs, where opening and closing
// count as syncs. Conflicting accesses are consistent if one's sequence ends before the other's begins. Each rank's
// events come in order, but the ranks' logs come in any order, which affects no verdict.
#pragma once

#include <array>
#include <list>
#include <map>
#include <optional>
#include <set>

#include "monitor/files/order.h"
#include "runtime/protocol/interval_index.h"

namespace strictmpi::monitor {

struct FileCall {
  int rank = 0;
  int site = 0;
  bool writes = false;

  // NOLINTNEXTLINE(modernize-use-nullptr): clang-tidy misreads the comparison with 0 that the compiler generates
  friend auto operator<=>(const FileCall&, const FileCall&) = default;
};

struct FileConflict {
  enum class Kind {
    // Nothing orders the accesses.
    kRace,
    // The same, but no sample shows that the two writes differ.
    kSameData,
    // They may be ordered, but not by syncs.
    kUnsynced,
    // The calls are opens.
    kNotUnique,
    // The calls are a deletion and an open, in that order.
    kDeletedWhileOpen,
    // The accesses lie in concurrent sequences of separate opens, though they may have no byte in common.
    kSeparateOpens,
  };

  Kind kind;
  std::array<FileCall, 2> calls;
  Interval bytes = {};
};

class FileHistory {
 public:
  // Only a pedantic history finds conflicts of the kind kSeparateOpens.
  explicit FileHistory(bool is_pedantic = false) : is_pedantic_(is_pedantic) {}

  // `begin` and `end` stand for the event's moments.
  void add(const protocol::FileEvent& event, const FilePoint& begin, const FilePoint& end);

  bool is_open() const { return !handles_.empty(); }
  bool empty() const { return sequences_.empty() && opens_.empty(); }
  // About how much memory the history takes.
  Count bytes() const { return bytes_; }

  // Forgets what comes before all that the ranks can still do. `latest` has each rank's latest point.
  void forget_synchronized(const std::vector<FilePoint>& latest);
  void forget_accesses();

  // Returns the conflicts that have been found since the last call. With `is_final`, no more events will come.
  std::vector<FileConflict> take_conflicts(bool is_final);

 private:
  struct Sequence {
    std::uint64_t open;
    FilePoint begin;
    std::optional<FilePoint> end = std::nullopt;
    // The first read and the first write, which only a pedantic history notes.
    std::array<std::optional<FileCall>, 2> first_accesses = {};
  };
  using SequenceRef = std::shared_ptr<Sequence>;

  struct Access {
    FilePoint begin;
    FilePoint end;
    std::shared_ptr<const std::vector<protocol::FileSample>> samples;
  };

  // The accesses of one call site to the same bytes in one sequence, in the order of their ends.
  struct Repeats : IntervalIndex::Node {
    SequenceRef sequence;
    FileCall call;
    bool is_atomic;
    bool is_about_size;
    std::vector<Access> accesses = {};
  };

  // The estimate includes the list's links and the allocator's headers.
  static constexpr Count kBytesOfRepeats = sizeof(Repeats) + 96;

  // A deletion counts as an open that is closed at once.
  struct Open {
    FileCall call;
    bool is_unique;
    bool is_deletion;
    // The whole time for which the handle is open.
    SequenceRef span;
  };

  struct Handle {
    SequenceRef sequence;
    SequenceRef span;
  };

  using SequencePair = std::pair<SequenceRef, SequenceRef>;

  static bool are_separated(const Sequence& one, const Sequence& other);

  SequenceRef begin_sequence(std::uint64_t open, const FilePoint& point);
  void add_open(const protocol::FileEvent& event, const FilePoint& point);
  void compare_opens(const Open& own, const Open& other);
  void compare_with_other_opens(const SequenceRef& sequence, const FileCall& call);
  void add_access(Repeats own, const Access& access);
  void compare(const Repeats& own, const Access& access, const Repeats& other);
  void note(const FileConflict& conflict);
  void note_unless_separated(const SequencePair& sequences, const FileConflict& conflict);
  void decide_waiting(bool is_final);
  bool is_before_all_to_come(const Sequence& sequence, const std::vector<FilePoint>& latest) const;

  bool is_pedantic_;
  // The key is a rank and an open.
  std::map<std::pair<int, std::uint64_t>, Handle> handles_;
  std::list<SequenceRef> sequences_;
  std::list<Open> opens_;
  bool compares_opens_ = false;
  std::list<Repeats> repeats_;
  IntervalIndex index_;
  Count bytes_ = 0;
  // These conflicts depend on where a sequence ends, which is not known yet.
  std::map<std::pair<SequencePair, std::array<FileCall, 2>>, FileConflict> waiting_;
  std::map<std::pair<FileConflict::Kind, std::array<FileCall, 2>>, FileConflict> found_;
};

}  // namespace strictmpi::monitor
