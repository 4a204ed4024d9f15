#include "monitor/files/formats.h"

#include <algorithm>

namespace strictmpi::monitor {
namespace {

using protocol::FileFormat;

// A site that has the wrong format shows that in its first accesses.
constexpr std::size_t kMostPiecesOfSite = 16;
constexpr Count kMostBytesOfFormats = 4 << 20;
constexpr Count kBytesOfVersion = 48;

bool suit_each_other(const FileFormat& one, const FileFormat& other) {
  const bool have_etypes = !one.etype.empty() && !other.etype.empty();
  const bool have_other_etypes =
      have_etypes && (one.number_bytes != other.number_bytes || one.is_real != other.is_real);
  return !have_other_etypes && !have_other_representations(one, other);
}

Interval hull_of(const StridedInterval& bytes) {
  return {bytes.begin, bytes.end()};
}

bool overlap(Interval one, Interval other) {
  return one.begin < other.end && other.begin < one.end;
}

}  // namespace

bool have_other_representations(const FileFormat& one, const FileFormat& other) {
  return !one.representation.empty() && !other.representation.empty() && one.representation != other.representation;
}

void FormatHistory::note_close(const protocol::FileEvent& open, std::uint64_t version) {
  const auto known = files_.find(open.file);
  if (known == files_.end() || bytes_ > kMostBytesOfFormats) return;
  if (known->second.closes.emplace(open.open, version).second) bytes_ += kBytesOfVersion;
}

void FormatHistory::add(const protocol::FileEvent& open, FileCall call, const FileFormat& format,
                        const std::vector<StridedInterval>& bytes, const FilePoint& point) {
  const bool is_full = bytes_ > kMostBytesOfFormats;
  if (bytes.empty() || (is_full && !files_.contains(open.file))) return;
  if (!files_.contains(open.file)) files_.emplace(open.file, File{open.name});
  File& known = files_.at(open.file);
  if (!known.by_call.contains(call)) {
    known.has_more |= is_full;
    if (is_full) return;
    known.by_call.emplace(call, Accesses{format, hull_of(bytes.front())});
    bytes_ += static_cast<Count>(sizeof(File) + sizeof(Accesses) + open.name.size());
  }
  Accesses& accesses = known.by_call.at(call);
  for (const StridedInterval& part : bytes) {
    accesses.hull = {std::min(accesses.hull.begin, part.begin), std::max(accesses.hull.end, part.end())};
    accesses.has_more |= is_full || accesses.first.size() == kMostPiecesOfSite;
    if (accesses.has_more) continue;
    accesses.first.push_back({part, point, open.open, open.version});
    bytes_ += static_cast<Count>(sizeof(Piece) + point.clock->ticks.size() * sizeof(Count));
  }
}

bool FormatHistory::has_unsuited_formats(const File& file) {
  std::map<std::tuple<bool, std::string, std::string>, const FileFormat*> distinct;
  for (const auto& [call, accesses] : file.by_call)
    distinct[{call.writes, accesses.format.representation, accesses.format.etype}] = &accesses.format;
  for (const auto& [one, one_format] : distinct) {
    for (const auto& [other, other_format] : distinct) {
      if (std::get<bool>(one) != std::get<bool>(other) && !suit_each_other(*one_format, *other_format)) return true;
    }
  }
  return false;
}

std::optional<FormatMismatch> FormatHistory::mismatch_of(const File& file, FileCall read, const Piece& piece) {
  const FileFormat& format = file.by_call.at(read).format;
  auto is_suiting_write_at = [&](Interval bytes) {
    return std::ranges::any_of(file.by_call, [&](const auto& entry) {
      const Accesses& accesses = entry.second;
      return entry.first.writes && overlap(accesses.hull, bytes) && suit_each_other(accesses.format, format);
    });
  };
  for (const auto& [call, accesses] : file.by_call) {
    if (!call.writes || !overlap(accesses.hull, hull_of(piece.bytes)) || suit_each_other(accesses.format, format))
      continue;
    for (const Piece& written : accesses.first) {
      // Between two opens, the file may have been rewritten outside MPI.
      const bool is_unchanged =
          written.open == piece.open || file.closes.contains({written.open, piece.version_at_open});
      if (!is_unchanged || !happens_before(written.point, piece.point)) continue;
      const std::optional<Interval> common = first_common(written.bytes, piece.bytes);
      if (common && !is_suiting_write_at(*common)) return FormatMismatch{file.name, read, call, *common};
    }
  }
  return std::nullopt;
}

FormatHistory::Mismatches FormatHistory::find_mismatches() const {
  Mismatches mismatches;
  for (const auto& [id, file] : files_) {
    if (!has_unsuited_formats(file)) continue;
    mismatches.is_incomplete |= file.has_more;
    for (const auto& [call, accesses] : file.by_call) {
      mismatches.is_incomplete |= accesses.has_more;
      if (call.writes || file.has_more) continue;
      std::optional<FormatMismatch> mismatch;
      for (auto piece = accesses.first.begin(); piece != accesses.first.end() && !mismatch; ++piece)
        mismatch = mismatch_of(file, call, *piece);
      if (mismatch) mismatches.list.push_back(std::move(*mismatch));
    }
  }
  return mismatches;
}

}  // namespace strictmpi::monitor
