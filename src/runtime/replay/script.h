// The choices that a plan prescribes for one rank, looked up as the rank comes to them. Each stream is read once, from
// the start to the end.
#pragma once

#include <optional>

#include "runtime/base/hash_tables.h"
#include "runtime/protocol/choices.h"

namespace strictmpi {

class Script {
 public:
  // The choices can be in any order.
  explicit Script(const protocol::Choices& choices);

  // The outcomes at one point, and how often a poll fails there.
  struct Entry {
    std::span<const protocol::Choice> outcomes;
    std::uint32_t failures = 0;
  };

  Entry find(const protocol::ChoicePoint& point);
  // Whether the stream has an outcome at this position or later. A poll that is not listed fails until then.
  bool reaches(protocol::Stream stream, Count position) const;
  // Moves a stream on to `position`. Returns the kind of an outcome that is left behind without having been looked up.
  std::optional<protocol::ChoiceKind> advance(protocol::Stream stream, Count position);

  // Counts the outcomes at the point as taken, which for a receive can be long after its stream has moved on.
  void note_taken(const protocol::ChoicePoint& point);
  Count outcomes_left() const { return outcomes_left_; }
  // Returns the kind of some outcome that has not been looked up.
  std::optional<protocol::ChoiceKind> unused_outcome();

 private:
  struct Sequence {
    std::span<const protocol::Choice> at(const protocol::ChoicePoint& point) const;

    // Sorted by point, with each point's failures before its outcomes.
    protocol::Choices choices;
    std::vector<bool> is_looked_up;
    std::size_t next = 0;
    Count last_outcome_position = -1;
  };

  HashMap<protocol::Stream, Sequence> streams_;
  Count outcomes_left_ = 0;
};

}  // namespace strictmpi
