// Tests that the queues of posted receives and unexpected messages find the same match as a linear search does.
#include "runtime/p2p/matching.h"

#include <algorithm>
#include <list>

#include "property.h"

namespace strictmpi {
namespace {

bool matches(const MatchKey& receive, const MatchKey& message) {
  return receive.context == message.context && (receive.source == kAnySource || receive.source == message.source) &&
         (receive.tag == kAnyTag || receive.tag == message.tag);
}

MatchKey random_message() {
  return {static_cast<std::uint64_t>(pick(0, 1)), pick(0, 2), pick(0, 2)};
}

MatchKey random_receive() {
  return random_message().with_pattern(pick(0, 3));
}

// The model is a list in order of age, which is searched linearly. The queue under test links the same entries.
template <class Entry>
void check_against_list(auto& queue, MatchKey (*new_key)(), MatchKey (*wanted_key)(), auto is_match) {
  std::list<Entry> model;
  for (int step = 0; step < 100; ++step) {
    const int action = pick(0, 9);
    if (action < 5) {
      queue.add(model.emplace_back(Entry{.key = new_key()}));
      continue;
    }
    auto leaving = model.end();
    if (action < 9) {
      const MatchKey wanted = wanted_key();
      leaving = std::ranges::find_if(model, [&](const Entry& entry) { return is_match(entry.key, wanted); });
      const bool finds_oldest = queue.find(wanted) == (leaving == model.end() ? nullptr : &*leaving);
      RC_ASSERT(finds_oldest);
    } else if (!model.empty()) {
      // A cancellation removes an arbitrary entry.
      leaving = std::next(model.begin(), pick(0, static_cast<int>(model.size()) - 1));
    }
    if (leaving == model.end()) continue;
    queue.remove(*leaving);
    model.erase(leaving);
  }
}

TEST(PostedReceives, GiveAMessageToTheOldestThatMatches) {
  expect_property(200, [] {
    PostedReceives receives;
    check_against_list<PostedEntry>(receives, random_receive, random_message, matches);
  });
}

TEST(UnexpectedMessages, GiveAReceiveTheOldestThatMatches) {
  expect_property(200, [] {
    UnexpectedMessages messages;
    check_against_list<UnexpectedEntry>(
        messages, random_message, random_receive,
        [](const MatchKey& message, const MatchKey& receive) { return matches(receive, message); });
  });
}

}  // namespace
}  // namespace strictmpi
