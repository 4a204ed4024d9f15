#include "monitor/files/file_history.h"

#include <algorithm>
#include <bit>

namespace strictmpi::monitor {
namespace {

using protocol::FileEvent;
using protocol::FileSample;

// Of the accesses that one site makes to the same bytes while unordered with another, so many are compared with that.
constexpr int kMostConcurrentRepeats = 64;

std::uint8_t byte_at(const FileSample& sample, Count offset) {
  return static_cast<std::uint8_t>(sample.value >> 8 * (offset - sample.offset));
}

bool have_different_data(const std::vector<FileSample>& first, const std::vector<FileSample>& second) {
  for (auto one = first.begin(), other = second.begin(); one != first.end() && other != second.end();) {
    const Count end = std::min<Count>(one->offset + one->bytes, other->offset + other->bytes);
    for (Count offset = std::max<Count>(one->offset, other->offset); offset < end; ++offset) {
      if (byte_at(*one, offset) != byte_at(*other, offset)) return true;
    }
    ++(one->offset + one->bytes == end ? one : other);
  }
  return false;
}

void keep_lowest(FileConflict& kept, const FileConflict& other) {
  if (other.bytes.begin < kept.bytes.begin) kept = other;
}

std::array<FileCall, 2> in_order(FileCall one, FileCall other) {
  return {std::min(one, other), std::max(one, other)};
}

}  // namespace

bool FileHistory::are_separated(const Sequence& one, const Sequence& other) {
  return (one.end && may_happen_before(*one.end, other.begin)) ||
         (other.end && may_happen_before(*other.end, one.begin));
}

FileHistory::SequenceRef FileHistory::begin_sequence(std::uint64_t open, const FilePoint& point) {
  bytes_ += sizeof(Sequence);
  return sequences_.emplace_back(std::make_shared<Sequence>(Sequence{open, point}));
}

void FileHistory::add(const FileEvent& event, const FilePoint& begin, const FilePoint& end) {
  if (event.kind == FileEvent::Kind::kOpen || event.kind == FileEvent::Kind::kDelete) return add_open(event, begin);
  const std::pair key(begin.rank, event.open);
  Handle& handle = handles_.at(key);
  if (event.kind == FileEvent::Kind::kRead || event.kind == FileEvent::Kind::kWrite) {
    const FileCall call{begin.rank, event.site, event.kind == FileEvent::Kind::kWrite};
    const Access access{begin, end, std::make_shared<std::vector<FileSample>>(event.samples)};
    auto add_part = [&](const StridedInterval& bytes) {
      add_access({IntervalIndex::Node(bytes), handle.sequence, call, event.is_atomic, event.is_about_size}, access);
    };
    for (const StridedInterval& bytes : event.bytes) for_each_regular_part(bytes, add_part);
    if (is_pedantic_ && !event.is_about_size) compare_with_other_opens(handle.sequence, call);
    return;
  }
  handle.sequence->end = begin;
  if (event.kind == FileEvent::Kind::kSync) {
    handle.sequence = begin_sequence(event.open, begin);
    return;
  }
  handle.span->end = begin;
  handles_.erase(key);
}

void FileHistory::add_open(const FileEvent& event, const FilePoint& point) {
  const Open open{{point.rank, event.site},
                  event.is_unique,
                  event.kind == FileEvent::Kind::kDelete,
                  std::make_shared<Sequence>(Sequence{event.open, point})};
  if (open.is_deletion) {
    open.span->end = point;
  } else {
    handles_[{point.rank, event.open}] = {begin_sequence(event.open, point), open.span};
  }
  compares_opens_ |= open.is_unique || open.is_deletion;
  for (auto other = opens_.begin(); compares_opens_ && other != opens_.end(); ++other) compare_opens(open, *other);
  opens_.push_back(open);
  bytes_ += sizeof(Open) + sizeof(Sequence);
}

void FileHistory::compare_opens(const Open& own, const Open& other) {
  const SequencePair spans{own.span, other.span};
  if (own.is_deletion != other.is_deletion) {
    const std::array calls = own.is_deletion ? std::array{own.call, other.call} : std::array{other.call, own.call};
    note_unless_separated(spans, {FileConflict::Kind::kDeletedWhileOpen, calls});
  } else if (own.span->open != other.span->open && (own.is_unique || other.is_unique)) {
    note_unless_separated(spans, {FileConflict::Kind::kNotUnique, in_order(own.call, other.call)});
  }
}

void FileHistory::compare_with_other_opens(const SequenceRef& sequence, const FileCall& call) {
  std::optional<FileCall>& first = sequence->first_accesses[call.writes ? 1 : 0];
  if (first) return;
  first = call;
  // A conflict of the same calls on common bytes has lower ones, and so takes this one's place.
  constexpr Interval kNoBytes{INT64_MAX, INT64_MAX};
  for (const SequenceRef& other : sequences_) {
    for (const std::optional<FileCall>& theirs : other->first_accesses) {
      if (other->open == sequence->open || !theirs || (!call.writes && !theirs->writes)) continue;
      note_unless_separated({sequence, other}, {FileConflict::Kind::kSeparateOpens, in_order(call, *theirs), kNoBytes});
    }
  }
}

void FileHistory::add_access(Repeats own, const Access& access) {
  Repeats* same = nullptr;
  auto visit = [&](IntervalIndex::Node& node) {
    auto& other = static_cast<Repeats&>(node);
    compare(own, access, other);
    if (std::tie(other.interval, other.sequence, other.call, other.is_atomic) ==
        std::tie(own.interval, own.sequence, own.call, own.is_atomic))
      same = &other;
    return false;
  };
  index_.search(own.interval, visit, INT64_MAX);

  if (same == nullptr) {
    same = &repeats_.emplace_back(std::move(own));
    index_.insert(*same);
    bytes_ += kBytesOfRepeats;
  } else if (Access& last = same->accesses.back();
             last.begin.clock == access.begin.clock && last.end.tick == access.end.tick &&
             access.begin.number == access.end.number && last.end.number + 1 == access.begin.number &&
             *last.samples == *access.samples) {
    last.end = access.end;
    return;
  }
  same->accesses.push_back(access);
  bytes_ += static_cast<Count>(sizeof(Access) + access.samples->size() * sizeof(FileSample));
}

void FileHistory::compare(const Repeats& own, const Access& access, const Repeats& other) {
  if (!own.call.writes && !other.call.writes) return;
  const bool is_same_open = own.sequence->open == other.sequence->open;
  if (is_same_open && own.is_atomic && other.is_atomic) return;
  const bool is_same_handle = is_same_open && own.call.rank == other.call.rank;
  auto earlier = std::ranges::partition_point(
      other.accesses, [&](const Access& each) { return happens_before(each.end, access.begin); });
  if (is_same_handle && earlier == other.accesses.end()) return;
  const std::optional<Interval> common = first_common(own.interval, other.interval);
  if (!common) return;

  const std::array<FileCall, 2> calls = in_order(own.call, other.call);
  const bool is_about_size = own.is_about_size || other.is_about_size;
  for (int compared = 0; earlier != other.accesses.end() && compared < kMostConcurrentRepeats; ++earlier, ++compared) {
    if (may_happen_before(earlier->end, access.begin) || may_happen_before(access.end, earlier->begin)) continue;
    const bool may_be_same = own.call.writes && other.call.writes && !is_about_size &&
                             !have_different_data(*access.samples, *earlier->samples);
    note({may_be_same ? FileConflict::Kind::kSameData : FileConflict::Kind::kRace, calls, *common});
  }
  if (!is_same_handle && !is_about_size)
    note_unless_separated({own.sequence, other.sequence}, {FileConflict::Kind::kUnsynced, calls, *common});
}

void FileHistory::note(const FileConflict& conflict) {
  keep_lowest(found_.try_emplace({conflict.kind, conflict.calls}, conflict).first->second, conflict);
}

void FileHistory::note_unless_separated(const SequencePair& sequences, const FileConflict& conflict) {
  if (are_separated(*sequences.first, *sequences.second)) return;
  if (sequences.first->end && sequences.second->end) return note(conflict);
  keep_lowest(waiting_.try_emplace({sequences, conflict.calls}, conflict).first->second, conflict);
}

void FileHistory::decide_waiting(bool is_final) {
  std::erase_if(waiting_, [&](const auto& entry) {
    const auto& [one, other] = entry.first.first;
    if (are_separated(*one, *other)) return true;
    if (!is_final && (!one->end || !other->end)) return false;
    note(entry.second);
    return true;
  });
}

std::vector<FileConflict> FileHistory::take_conflicts(bool is_final) {
  decide_waiting(is_final);
  std::vector<FileConflict> conflicts;
  for (const auto& [key, conflict] : std::exchange(found_, {})) conflicts.push_back(conflict);
  return conflicts;
}

bool FileHistory::is_before_all_to_come(const Sequence& sequence, const std::vector<FilePoint>& latest) const {
  if (!sequence.end) return false;
  auto is_later = [&](const FilePoint& point) { return point.clock && happens_before(*sequence.end, point); };
  return std::ranges::all_of(latest, is_later) &&
         std::ranges::all_of(handles_, [&](const auto& entry) { return is_later(entry.second.sequence->begin); });
}

void FileHistory::forget_synchronized(const std::vector<FilePoint>& latest) {
  decide_waiting(false);
  std::set<const Sequence*> forgotten;
  sequences_.remove_if([&](const SequenceRef& each) {
    return is_before_all_to_come(*each, latest) && forgotten.insert(each.get()).second;
  });
  opens_.remove_if([&](const Open& open) { return is_before_all_to_come(*open.span, latest); });

  bytes_ = static_cast<Count>((sequences_.size() + 2 * opens_.size()) * sizeof(Sequence));
  repeats_.remove_if([&](Repeats& each) {
    const bool is_forgotten = forgotten.contains(each.sequence.get());
    if (is_forgotten) index_.erase(each);
    return is_forgotten;
  });
  for (const Repeats& repeats : repeats_) {
    const std::size_t each = sizeof(Access) + repeats.accesses.back().samples->size() * sizeof(FileSample);
    bytes_ += kBytesOfRepeats + static_cast<Count>(repeats.accesses.size() * each);
  }
}

void FileHistory::forget_accesses() {
  index_ = {};
  repeats_.clear();
  sequences_.remove_if([](const SequenceRef& each) { return each->end.has_value(); });
  opens_.remove_if([](const Open& open) { return open.span->end.has_value(); });
  bytes_ = 0;
}

}  // namespace strictmpi::monitor
