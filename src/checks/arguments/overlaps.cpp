#include "checks/arguments/overlaps.h"

#include <deque>

#include "checks/reports/reporter.h"
#include "generated/catalogue.h"
#include "runtime/datatypes/overlap.h"

namespace strictmpi::checks {
namespace {

struct Overlap {
  Address address;
  // The number of the indexed part that overlaps.
  Count part;
};

// A set of buffers that can be searched for one that shares a byte with a given buffer.
class IndexedParts {
 public:
  void add(const Buffer& buffer, Count part) {
    if (buffer.bytes() == 0) return;
    for_each_interval(buffer, [&](const StridedInterval& interval) {
      index_.insert(entries_.emplace_back(Entry{IntervalIndex::Node(interval), buffer, part}));
    });
  }

  std::optional<Overlap> overlap_with(const Buffer& buffer) {
    std::optional<Overlap> overlap;
    if (buffer.bytes() == 0) return overlap;
    auto is_hit = [&](IntervalIndex::Node& node) {
      const auto& entry = static_cast<Entry&>(node);
      if (const std::optional<Address> byte = shared_byte(buffer, entry.buffer)) overlap = {*byte, entry.part};
      return overlap.has_value();
    };
    for_each_interval(buffer, [&](const StridedInterval& interval) {
      if (!overlap) index_.search(interval, is_hit);
    });
    return overlap;
  }

 private:
  struct Entry : IntervalIndex::Node {
    const Buffer& buffer;
    Count part;
  };

  std::deque<Entry> entries_;
  IntervalIndex index_;
};

// Whether the parts are in order and each ends before the next begins, as they mostly do.
bool lie_in_order(std::span<const Buffer> parts) {
  std::optional<Address> end;
  for (const Buffer& part : parts) {
    if (part.bytes() == 0) continue;
    if (end && hull_of(part).begin < *end) return false;
    end = hull_of(part).end;
  }
  return true;
}

Interval hull_of_all(std::span<const Buffer> parts) {
  std::optional<Interval> all;
  for (const Buffer& part : parts) {
    if (part.bytes() == 0) continue;
    const Interval hull = hull_of(part);
    all = all ? Interval{std::min(all->begin, hull.begin), std::max(all->end, hull.end)} : hull;
  }
  return all.value_or(Interval());
}

[[gnu::noinline]] std::optional<Overlap> search_for_overlap(std::span<const Buffer> sent,
                                                            std::span<const Buffer> received) {
  IndexedParts indexed;
  for (Count part = 0; part < std::ssize(sent); ++part) indexed.add(sent[part], part);
  for (const Buffer& part : received) {
    if (const std::optional<Overlap> overlap = indexed.overlap_with(part)) return overlap;
  }
  return std::nullopt;
}

std::optional<Overlap> overlap_between(std::span<const Buffer> sent, std::span<const Buffer> received) {
  const Interval sources = hull_of_all(sent);
  const Interval targets = hull_of_all(received);
  if (sources.end <= targets.begin || targets.end <= sources.begin) return std::nullopt;
  return search_for_overlap(sent, received);
}

[[gnu::noinline]] void arrays_not_overwritten(std::span<const Buffer> received, const CallBuffers& all) {
  for (const auto& [data, bytes, parameter] : all.arrays()) {
    const Buffer array = Buffer::of_bytes(data, bytes);
    if (const std::optional<Overlap> overlap = overlap_between({&array, 1}, received))
      report(problem::BufferOverlap{.read = parameter, .written = "recvbuf", .address = hexadecimal(overlap->address)});
  }
}

std::optional<std::pair<Count, Count>> first_overlapping_parts(std::span<const Buffer> parts) {
  if (lie_in_order(parts)) return std::nullopt;
  IndexedParts earlier;
  for (Count part = 0; part < std::ssize(parts); ++part) {
    if (const std::optional<Overlap> overlap = earlier.overlap_with(parts[part])) return std::pair(overlap->part, part);
    earlier.add(parts[part], part);
  }
  return std::nullopt;
}

bool overlaps_itself(const Buffer& part) {
  return part.bytes() > 0 && !part.is_contiguous() && find_overlap(*part.layout, part.count);
}

}  // namespace

void parts_disjoint(std::span<const Buffer> parts, Name name) {
  if (const auto pair = first_overlapping_parts(parts))
    report(problem::BufferPartsOverlap{.first = pair->first, .second = pair->second, .parameter = name.text()});
}

void scattered_once(const Buffers& sent) {
  if (is_pedantic && (first_overlapping_parts(sent.by_rank) || std::ranges::any_of(sent.by_rank, overlaps_itself)))
    report(problem::BufferScatteredTwice{});
}

bool entries_disjoint(const Buffer& buffer, Name name) {
  const std::optional<Count> offset =
      buffer.is_contiguous() ? std::nullopt : find_overlap(*buffer.layout, buffer.count);
  if (offset) report(problem::DatatypeOverlap{.parameter = name.text(), .count = buffer.count, .offset = *offset});
  return !offset;
}

STRICTMPI_HOT void parts_not_aliased(std::span<const Buffer> sent, std::span<const Buffer> received,
                                     const CallBuffers& all) {
  if (all.have_finding()) return;
  if (!all.arrays().empty()) arrays_not_overwritten(received, all);
  const std::optional<Overlap> overlap = overlap_between(sent, received);
  if (!overlap) return;
  const Problem aliased = problem::BufferAliased{.address = hexadecimal(overlap->address)};
  for (std::size_t part = 0; part < std::min(sent.size(), received.size()); ++part) {
    const bool has_both = sent[part].bytes() > 0 && received[part].bytes() > 0;
    if (has_both && first_byte_of(sent[part]) == first_byte_of(received[part])) refuse(aliased);
  }
  // Other MPIs carry out calls with any other overlap.
  report(aliased);
}

void apart(const Buffer& read, Name read_name, const Buffer& written, Name written_name, const CallBuffers& all) {
  if (all.have_finding()) return;
  if (const std::optional<Overlap> overlap = overlap_between({&read, 1}, {&written, 1})) {
    report(problem::BufferOverlap{
        .read = read_name.text(), .written = written_name.text(), .address = hexadecimal(overlap->address)});
  }
}

}  // namespace strictmpi::checks
