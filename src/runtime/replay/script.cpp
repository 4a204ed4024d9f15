#include "runtime/replay/script.h"

#include <algorithm>
#include <limits>

namespace strictmpi {

using protocol::Choice;

Script::Script(const protocol::Choices& choices) {
  for (const Choice& choice : choices) {
    Sequence& sequence = streams_[choice.point.stream];
    sequence.choices.push_back(choice);
    if (choice.is_failure()) continue;
    ++outcomes_left_;
    sequence.last_outcome_position = std::max(sequence.last_outcome_position, choice.point.position);
  }
  for (auto& [stream, sequence] : streams_) {
    std::ranges::sort(sequence.choices, {}, [](const Choice& choice) {
      return std::tuple(choice.point, !choice.is_failure(), choice.failures, choice.value);
    });
    sequence.is_looked_up.resize(sequence.choices.size());
  }
}

std::span<const Choice> Script::Sequence::at(const protocol::ChoicePoint& point) const {
  return {std::ranges::lower_bound(choices, point, {}, &Choice::point),
          std::ranges::upper_bound(choices, point, {}, &Choice::point)};
}

Script::Entry Script::find(const protocol::ChoicePoint& point) {
  const auto found = streams_.find(point.stream);
  if (found == streams_.end()) return {};
  Sequence& sequence = found->second;
  const std::span<const Choice> listed = sequence.at(point);
  if (listed.empty()) return {};
  std::fill_n(sequence.is_looked_up.begin() + (listed.data() - sequence.choices.data()), listed.size(), true);
  return {listed.subspan(std::ranges::count_if(listed, &Choice::is_failure)), listed.back().failures};
}

bool Script::reaches(protocol::Stream stream, Count position) const {
  const auto found = streams_.find(stream);
  return found != streams_.end() && found->second.last_outcome_position >= position;
}

std::optional<protocol::ChoiceKind> Script::advance(protocol::Stream stream, Count position) {
  const auto found = streams_.find(stream);
  if (found == streams_.end()) return std::nullopt;
  Sequence& sequence = found->second;
  for (; sequence.next < sequence.choices.size(); ++sequence.next) {
    const Choice& choice = sequence.choices[sequence.next];
    if (choice.point.position >= position) break;
    if (!choice.is_failure() && !sequence.is_looked_up[sequence.next]) return choice.point.kind;
  }
  return std::nullopt;
}

void Script::note_taken(const protocol::ChoicePoint& point) {
  outcomes_left_ -= std::ssize(find(point).outcomes);
}

std::optional<protocol::ChoiceKind> Script::unused_outcome() {
  for (const auto& [stream, sequence] : streams_) {
    if (const auto kind = advance(stream, std::numeric_limits<Count>::max())) return kind;
  }
  return std::nullopt;
}

}  // namespace strictmpi
