// The two matching queues: posted receives and unexpected messages. Each is hashed by context, source and tag, and
// finds the oldest entry that matches, as MPI's non-overtaking rule requires. The queues are intrusive, and do not own
// their entries.
#pragma once

#include <array>
#include <cstdint>
#include <optional>

#include "runtime/base/intrusive_table.h"
#include "runtime/base/types.h"

namespace strictmpi {

// What a message is matched by. A receive's source and tag can be wildcards.
struct MatchKey {
  // A pattern has one bit for a wildcard source and one for a wildcard tag.
  static constexpr int kPatterns = 4;

  std::uint64_t context;
  int source;
  int tag;

  int pattern() const { return (source == kAnySource ? 1 : 0) | (tag == kAnyTag ? 2 : 0); }
  MatchKey with_pattern(int pattern) const {
    return {context, (pattern & 1) != 0 ? kAnySource : source, (pattern & 2) != 0 ? kAnyTag : tag};
  }

  bool matches(const MatchKey& message) const {
    return context == message.context && (likely(source == message.source) || source == kAnySource) &&
           (likely(tag == message.tag) || tag == kAnyTag);
  }

  friend bool operator==(const MatchKey&, const MatchKey&) = default;

  std::uint64_t digest() const {
    return context * 0x100000001b3 + (static_cast<std::uint64_t>(source) << 40) + static_cast<std::uint32_t>(tag);
  }
};

struct PostedEntry {
  MatchKey key{};
  // The receive's position in the order of posting, or zero while it is not posted.
  std::uint64_t order = 0;
  bool is_in_table = false;
  // The source that the scheduler has restricted the receive to; see queues.h.
  int only_source = kAnySource;
  ListLinks<PostedEntry> links = {};
};

// Receives that wait for a message. A message can match four keys, and takes the oldest receive among them. Messages
// mostly arrive in about the order of their receives. So new receives wait in a list, and enter the table only when a
// message has not found its receive near the front.
class PostedReceives {
 public:
  void add(PostedEntry& receive) {
    receive.order = ++added_;
    newer_.push_back(receive, ByKey::links_of);
  }

  void remove(PostedEntry& receive) {
    unlikely(receive.is_in_table) ? remove_from_table(receive) : newer_.erase(receive, ByKey::links_of);
    receive.order = 0;
  }

  bool empty() const { return newer_.empty() && by_key_.empty(); }

  PostedEntry* find(const MatchKey& message) {
    if (PostedEntry* older = likely(by_key_.empty()) ? nullptr : find_in_table(message)) return older;
    int passed = 0;
    for (PostedEntry* each = newer_.front(); each != nullptr; each = each->links.next) {
      if (likely(each->key.matches(message))) return each;
      if (++passed == kMostPassed) return find_after_filling_table(message);
    }
    return nullptr;
  }

 private:
  static constexpr int kMostPassed = 8;

  [[gnu::noinline]] PostedEntry* find_after_filling_table(const MatchKey& message) {
    while (PostedEntry* receive = newer_.front()) {
      by_key_.make_room();
      newer_.erase(*receive, ByKey::links_of);
      by_key_.add(*receive);
      receive->is_in_table = true;
      if (receive->key.pattern() != 0) ++wildcards_;
    }
    return find_in_table(message);
  }

  void remove_from_table(PostedEntry& receive) {
    by_key_.remove(receive);
    receive.is_in_table = false;
    if (receive.key.pattern() != 0) --wildcards_;
  }

  PostedEntry* find_in_table(const MatchKey& message) const {
    PostedEntry* oldest = by_key_.find(message);
    if (wildcards_ == 0) return oldest;
    for (int pattern = 1; pattern < MatchKey::kPatterns; ++pattern) {
      PostedEntry* candidate = by_key_.find(message.with_pattern(pattern));
      if (candidate != nullptr && (oldest == nullptr || candidate->order < oldest->order)) oldest = candidate;
    }
    return oldest;
  }

  struct ByKey {
    static const MatchKey& key_of(const PostedEntry& entry) { return entry.key; }
    static ListLinks<PostedEntry>& links_of(PostedEntry& entry) { return entry.links; }
  };

  IntrusiveTable<PostedEntry, ByKey> by_key_;
  // These receives have all been posted after those in the table.
  IntrusiveList<PostedEntry> newer_;
  // The number of receives in the table that have a wildcard.
  Count wildcards_ = 0;
  std::uint64_t added_ = 0;
};

struct UnexpectedEntry {
  MatchKey key{};
  std::array<ListLinks<UnexpectedEntry>, MatchKey::kPatterns> links_by_pattern = {};
  ListLinks<UnexpectedEntry> links_in_order = {};
};

// Messages that wait for a receive. The index for a wildcard pattern is built when a receive first uses that pattern.
class UnexpectedMessages {
 public:
  void add(UnexpectedEntry& message) {
    in_order_.push_back(message, links_in_order);
    for (std::optional<Table>& table : by_pattern_) {
      if (table) table->add(message);
    }
  }

  void remove(UnexpectedEntry& message) {
    in_order_.erase(message, links_in_order);
    for (std::optional<Table>& table : by_pattern_) {
      if (table) table->remove(message);
    }
  }

  UnexpectedEntry* find(const MatchKey& receive) {
    return likely(in_order_.empty()) ? nullptr : table_for(receive.pattern()).find(receive);
  }

  // Returns the next message that the receive matches, or null.
  UnexpectedEntry* next(UnexpectedEntry& message, const MatchKey& receive) {
    return table_for(receive.pattern()).next_with_same_key(message);
  }

  UnexpectedEntry* oldest() const { return in_order_.front(); }

 private:
  struct ByPattern {
    MatchKey key_of(const UnexpectedEntry& entry) const { return entry.key.with_pattern(pattern); }
    ListLinks<UnexpectedEntry>& links_of(UnexpectedEntry& entry) const { return entry.links_by_pattern[pattern]; }

    int pattern;
  };
  using Table = IntrusiveTable<UnexpectedEntry, ByPattern>;

  static ListLinks<UnexpectedEntry>& links_in_order(UnexpectedEntry& entry) { return entry.links_in_order; }

  Table& table_for(int pattern) { return by_pattern_[pattern] ? *by_pattern_[pattern] : make_table(pattern); }

  STRICTMPI_RARE Table& make_table(int pattern) {
    Table& table = by_pattern_[pattern].emplace(ByPattern{pattern});
    for (UnexpectedEntry* each = in_order_.front(); each != nullptr; each = each->links_in_order.next) table.add(*each);
    return table;
  }

  IntrusiveList<UnexpectedEntry> in_order_;
  std::array<std::optional<Table>, MatchKey::kPatterns> by_pattern_;
};

}  // namespace strictmpi
