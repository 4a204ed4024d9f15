#include "checks/intervals/byte_counts.h"

#include <algorithm>

#include "runtime/datatypes/runs.h"

namespace strictmpi::checks {
namespace {

// A count that reaches this value never changes again.
constexpr std::uint8_t kSaturated = 255;

// Calls `visit` for each line that the buffer has bytes in, with the range of those bytes in the line.
void for_each_line(const Buffer& buffer, auto visit) {
  constexpr Count kLineBytes = ByteCounts::kLineBytes;
  for_each_run(*buffer.layout, buffer.address, 0, buffer.bytes(), [&](Address start, Count bytes) {
    while (bytes > 0) {
      const Count offset = start & (kLineBytes - 1);
      const Count length = std::min(bytes, kLineBytes - offset);
      visit(start / kLineBytes, offset, length);
      start += length;
      bytes -= length;
    }
  });
}

}  // namespace

void ByteCounts::add(const Buffer& buffer) {
  for_each_line(buffer, [this](Address number, Count offset, Count length) {
    for (std::uint8_t& count : std::span(lines_[number]).subspan(offset, length)) {
      if (count != kSaturated) ++count;
    }
  });
}

void ByteCounts::remove(const Buffer& buffer) {
  for_each_line(buffer, [this](Address number, Count offset, Count length) {
    const auto line = lines_.find(number);
    for (std::uint8_t& count : std::span(line->second).subspan(offset, length)) {
      if (count != kSaturated) --count;
    }
    if (line->second == Line{}) lines_.erase(line);
  });
}

bool ByteCounts::covers_any_of(const Buffer& buffer) const {
  bool covers = false;
  for_each_line(buffer, [&](Address number, Count offset, Count length) {
    const auto line = lines_.find(number);
    if (line == lines_.end()) return;
    for (const std::uint8_t count : std::span(line->second).subspan(offset, length)) covers |= count > 0;
  });
  return covers;
}

}  // namespace strictmpi::checks
