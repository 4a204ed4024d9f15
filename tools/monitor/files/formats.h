// Finds data that a job reads in another representation, or with another etype, than it has written it. A read counts
// only if no write that suits it comes near its bytes, so the order of the writes does not matter.
#pragma once

#include "monitor/files/file_history.h"

namespace strictmpi::monitor {

struct FormatMismatch {
  std::string file;
  FileCall read;
  FileCall write;
  Interval bytes;
};

bool have_other_representations(const protocol::FileFormat& one, const protocol::FileFormat& other);

class FormatHistory {
 public:
  struct Mismatches {
    std::vector<FormatMismatch> list;
    // Some accesses in different formats were not compared.
    bool is_incomplete = false;
  };

  // `open` is the event that has made the handle. `point` is where a read begins, or where a write ends.
  void add(const protocol::FileEvent& open, FileCall call, const protocol::FileFormat& format,
           const std::vector<StridedInterval>& bytes, const FilePoint& point);
  void note_close(const protocol::FileEvent& open, std::uint64_t version);
  // All ranks' logs must have arrived.
  Mismatches find_mismatches() const;

 private:
  struct Piece {
    StridedInterval bytes;
    FilePoint point;
    std::uint64_t open;
    std::uint64_t version_at_open;
  };

  // The accesses of one site on one rank.
  struct Accesses {
    protocol::FileFormat format;
    Interval hull;
    std::vector<Piece> first = {};
    bool has_more = false;
  };

  struct File {
    std::string name;
    std::map<FileCall, Accesses> by_call = {};
    // Each open, with the versions of the file at which its ranks have closed it.
    std::set<std::pair<std::uint64_t, std::uint64_t>> closes = {};
    bool has_more = false;
  };

  static bool has_unsuited_formats(const File& file);
  static std::optional<FormatMismatch> mismatch_of(const File& file, FileCall read, const Piece& piece);

  std::map<std::uint64_t, File> files_;
  Count bytes_ = 0;
};

}  // namespace strictmpi::monitor
