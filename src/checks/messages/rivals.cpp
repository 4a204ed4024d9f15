#include "checks/messages/rivals.h"

#include <bit>

#include "checks/messages/stamp.h"
#include "checks/reports/reporter.h"
#include "generated/catalogue.h"
#include "runtime/base/hash_tables.h"
#include "runtime/clocks/logical_thread.h"
#include "runtime/errors/unchecked.h"
#include "runtime/p2p/receive.h"
#include "runtime/state/job.h"
#include "runtime/windows/window.h"

namespace strictmpi::checks {
namespace {

constexpr std::size_t kMostKeys = 4096;
constexpr std::size_t kMostWildcardsOfAKey = 16;

// Of the wildcards with one site and datatype, the latest has the most rivals. An earlier one matters if it is shorter.
struct Wildcard {
  Count number;
  Call call;
  LayoutRef layout;
  Count capacity;
  VectorClock posting_clock;
};

// The matched wildcards with one context and tag, which can be kAnyTag.
struct WildcardsOfKey {
  std::vector<Wildcard> list;
  Count latest = 0;
  // For each source, the wildcards up to this number could not have taken its next message.
  HashMap<int, Count> excluded;
};

struct Wildcards {
  HashMap<std::pair<std::uint64_t, int>, WildcardsOfKey> by_key;
  // The number of wildcards up to the last receive with MPI_ANY_TAG that has been matched.
  Count before_any_tag = 0;
  // The wildcards that a receive's message may be a rival of, until its details have come.
  HashMap<const Call*, std::vector<Wildcard>> suspects;
  // The messages, by sender, stamp and size, whose details have shown that they fit a wildcard's site and pattern.
  HashSet<std::tuple<Peer, Stamp, Count, StackId, Pattern>> fitting;
};

WildcardsOfKey* find_wildcards(std::uint64_t context, int tag) {
  auto& by_key = singleton<Wildcards>().by_key;
  const auto found = by_key.find(std::pair(context, tag));
  return found == by_key.end() ? nullptr : &found->second;
}

ClockEpoch epoch_of(Count number) {
  return {actor_of(job().self, LogicalThread::kWildcardLane), number};
}

bool has_clocks() {
  return job_memory().size() <= LogicalThread::kMostRanksForMessages;
}

auto key_of_fit(const Match& match, const Wildcard& wildcard) {
  return std::tuple(match.sender, match.stamp, match.bytes, wildcard.call.site.stack, pattern_of(*wildcard.layout));
}

bool may_not_fit(const Match& match, const Wildcard& wildcard) {
  if (match.bytes > wildcard.capacity) return true;
  if (match.bytes == 0 ||
      do_patterns_match(std::bit_cast<StampParts>(match.stamp).pattern, pattern_of(*wildcard.layout)))
    return false;
  return !singleton<Wildcards>().fitting.contains(key_of_fit(match, wildcard));
}

STRICTMPI_RARE bool is_concurrent(const Match& match, const Wildcard& wildcard) {
  if (match.senders_clock.includes(epoch_of(wildcard.number))) return false;
  const bool may_be_ordered_unseen = !has_clocks() || !is_in_own_job(match.sender) || may_share_memory() ||
                                     has_shared_memory_in(match.senders_clock) ||
                                     has_outside_input_since(wildcard.posting_clock, match.senders_clock);
  if (may_be_ordered_unseen) note_unchecked(Unchecked::kWildcardRivals);
  return !may_be_ordered_unseen;
}

// Returns whether the message may be a rival of any of the wildcards, which have this tag.
bool look_for_rivalry(const MatchAfterWildcards& later, WildcardsOfKey& wildcards, int tag) {
  const Count own_number = later.wanted.source == kAnySource ? later.wildcards : 0;
  Count& excluded = wildcards.excluded[later.message.source];
  bool has_suspects = false;
  for (const Wildcard& wildcard : wildcards.list) {
    const bool was_open =
        wildcard.number > excluded && wildcard.number <= later.wildcards && wildcard.number != own_number;
    if (!was_open || !may_not_fit(later.match, wildcard)) continue;
    const MatchKey pattern{later.message.context, later.message.source, tag};
    if (has_unreceived_message_before(pattern, later.number) || !is_concurrent(later.match, wildcard)) continue;
    singleton<Wildcards>().suspects[&later.match.receive].push_back(wildcard);
    has_suspects = true;
  }
  excluded = std::max(excluded, later.wildcards);
  return has_suspects;
}

void remember(const MatchAfterWildcards& matched, WildcardsOfKey& wildcards) {
  const Match& match = matched.match;
  wildcards.latest = std::max(wildcards.latest, matched.wildcards);
  // A program that has probed knows what it receives.
  if (matched.was_probed) return;
  std::erase_if(wildcards.list, [&](const Wildcard& earlier) {
    return earlier.call.site.stack == match.receive.site.stack && earlier.capacity >= match.buffer.bytes() &&
           pattern_of(*earlier.layout) == pattern_of(*match.buffer.layout);
  });
  if (wildcards.list.size() == kMostWildcardsOfAKey) {
    wildcards.list.erase(wildcards.list.begin());
    note_unchecked(Unchecked::kWildcardRivals);
  }
  wildcards.list.push_back(
      {matched.wildcards, match.receive, match.buffer.layout, match.buffer.bytes(), match.receivers_clock});
}

WildcardsOfKey& add_key(std::uint64_t context, int tag) {
  auto& by_key = singleton<Wildcards>().by_key;
  if (by_key.size() == kMostKeys) {
    by_key.clear();
    note_unchecked(Unchecked::kWildcardRivals);
  }
  return by_key[std::pair(context, tag)];
}

// Returns an empty string if the message fits.
std::string misfit_of(const Match& match, const Signature& sent, const Wildcard& wildcard) {
  const std::optional<Difference> difference =
      wildcard.capacity > 0
          ? Differences(sent, Signature::of(*wildcard.layout)).within(std::min(match.bytes, wildcard.capacity))
          : std::nullopt;
  if (difference && difference->kind == Difference::Kind::kType)
    return phrase::rival_of_other_type(difference->element, difference->sent, difference->received);
  return match.bytes > wildcard.capacity ? phrase::rival_too_long(match.bytes, wildcard.capacity) : "";
}

}  // namespace

// A receive is matched only after the earlier wildcards that match its message. If it takes any tag, it also comes
// after those that have taken earlier messages from its source, and so does each later receive of that source.
ClockEpoch revealed_wildcard(const MatchKey& wanted, const MatchKey& message, Count wildcards) {
  Count& before_any_tag = singleton<Wildcards>().before_any_tag;
  if (wanted.tag == kAnyTag) before_any_tag = std::max(before_any_tag, wildcards);
  Count latest = before_any_tag;
  for (const int tag : {message.tag, kAnyTag}) {
    if (const WildcardsOfKey* known = find_wildcards(message.context, tag)) latest = std::max(latest, known->latest);
  }
  if (latest == 0 || !has_clocks()) return {};
  LogicalThread::is_in_use = true;
  return epoch_of(std::min(latest, wildcards));
}

STRICTMPI_HOT Observer::WildcardComparison compare_with_wildcards(const MatchAfterWildcards& later) {
  const MatchKey& wanted = later.wanted;
  if (channel_of(wanted.context) != Channel::kProgram) return {};
  const bool is_wildcard = wanted.source == kAnySource;
  if (is_wildcard && find_wildcards(wanted.context, wanted.tag) == nullptr) add_key(wanted.context, wanted.tag);
  bool may_be_rival = false;
  for (const int tag : {later.message.tag, kAnyTag}) {
    WildcardsOfKey* wildcards = find_wildcards(wanted.context, tag);
    if (wildcards != nullptr) may_be_rival |= look_for_rivalry(later, *wildcards, tag);
    if (is_wildcard && tag == wanted.tag) remember(later, *wildcards);
  }
  return {revealed_wildcard(wanted, later.message, later.wildcards), may_be_rival};
}

void report_if_rival(const Match& match, const Signature& sent, const ShownCall& send) {
  auto& wildcards = singleton<Wildcards>();
  const auto suspects = wildcards.suspects.extract(&match.receive);
  if (suspects.empty()) return;
  for (const Wildcard& wildcard : suspects.mapped()) {
    const std::string misfit = misfit_of(match, sent, wildcard);
    if (!misfit.empty()) {
      report(problem::MessageRival{match.sender.index, misfit, wildcard.call, send});
      continue;
    }
    if (wildcards.fitting.size() == kMostKeys) wildcards.fitting.clear();
    wildcards.fitting.insert(key_of_fit(match, wildcard));
  }
}

}  // namespace strictmpi::checks
