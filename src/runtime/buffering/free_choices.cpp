#include "runtime/buffering/free_choices.h"

#include "runtime/base/hash_tables.h"

#include <deque>

namespace strictmpi {
namespace {

// Beyond these numbers, records are merged or logged at once. Either can only leave more unproved.
constexpr std::size_t kMostWildcardsOfAKey = 64;
constexpr std::size_t kMostWildcardKeys = 4096;

// The wildcards with one context and tag that no later message has rivalled, so all have taken from the same source.
struct UnrivalledWildcards {
  void log_as_choices() const {
    for (const LogPosition& wildcard : list) log_free_choice(wildcard.points, wildcard.releases);
  }

  int source = 0;
  // The position at which each was started, with the releases that its message came after.
  std::deque<LogPosition> list;
};
using WildcardsByKey = HashMap<std::pair<std::uint64_t, int>, UnrivalledWildcards>;

}  // namespace

void note_wildcard(const MatchedMessage& message, int wanted_tag, Count position, const VectorClock& releases) {
  auto& by_key = singleton<WildcardsByKey>();
  if (by_key.size() == kMostWildcardKeys) {
    for (const auto& [key, wildcards] : std::exchange(by_key, {})) wildcards.log_as_choices();
  }
  has_noted_wildcards = true;
  UnrivalledWildcards& wildcards = by_key[{message.context, wanted_tag}];
  wildcards.source = message.source;
  wildcards.list.push_back({{}, releases, position});
  if (wildcards.list.size() <= kMostWildcardsOfAKey) return;

  wildcards.list[1].points = std::min(wildcards.list[0].points, wildcards.list[1].points);
  wildcards.list[1].releases.add(wildcards.list[0].releases);
  wildcards.list.pop_front();
}

void look_for_rivalled_wildcards(const MatchedMessage& message) {
  auto& by_key = singleton<WildcardsByKey>();
  for (const int wanted_tag : {message.tag, kAnyTag}) {
    const auto found = by_key.find({message.context, wanted_tag});
    if (found != by_key.end() && found->second.source != message.source)
      by_key.extract(found).mapped().log_as_choices();
  }
  has_noted_wildcards = !by_key.empty();
}

void note_cancellation(Count position) {
  if (position < log_position().points) log_free_choice(position, log_position().releases);
}

bool threads_are_concurrent() {
  return job().thread_level == ThreadLevel::kMultiple || job().open_sessions > 0;
}

void note_thread_of_blocking_point() {
  note_thread_of_operation();
  if (threads_are_concurrent()) thread_of_blocking_point = this_thread_tag();
}

void note_other_thread() {
  if (job().is_finalizing) return;
  thread_of_blocking_point = nullptr;
  log_free_choice(0, log_position().releases);
}

}  // namespace strictmpi
