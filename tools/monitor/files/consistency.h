// Reports conflicting accesses to files, opens against MPI_MODE_UNIQUE_OPEN and reads in the wrong format, from the
// ranks' logs. A file's conflicts are reported when no rank has it open any more, and the rest when the job ends.
#pragma once

#include <unordered_map>

#include "monitor/files/file_history.h"
#include "monitor/files/formats.h"
#include "monitor/monitor.h"

namespace strictmpi::monitor {

class ConsistencyChecker {
 public:
  ConsistencyChecker(Monitor& monitor, RankAccess& rank_access) : monitor_(monitor), rank_access_(rank_access) {}

  void handle(int rank, const protocol::FileLog& log);
  void finish();

 private:
  struct KnownFile {
    std::string name;
    FileHistory history;
  };

  // Calls are the same for this purpose if their stacks are.
  using Stacks = std::pair<CodeStack, CodeStack>;

  std::shared_ptr<const protocol::FileClock> shared_copy_of(const protocol::FileClock& clock);
  void add(int rank, const protocol::FileEvent& event, const FilePoint& begin, const FilePoint& end);
  KnownFile& file_of(const protocol::FileEvent& open_or_deletion);
  void limit_memory();
  void report_conflicts(KnownFile& file, bool is_final);
  void report(const FileConflict& conflict, const std::string& name, const RankSet& ranks);
  void report(const FormatMismatch& mismatch);
  void report(const Problem& problem, const std::vector<Location>& calls, const RankSet& ranks);
  const Location& site_of(const FileCall& call) const { return sites_[call.rank][call.site].call; }
  const protocol::FileFormat& format_of(const FileCall& call) const { return sites_[call.rank][call.site].format; }

  Monitor& monitor_;
  RankAccess& rank_access_;
  std::vector<std::vector<protocol::FileSite>> sites_;
  FormatHistory formats_;
  std::vector<FilePoint> latest_;
  std::unordered_map<std::uint64_t, KnownFile> files_;
  // The event that has made each rank's open handles.
  std::map<std::pair<int, std::uint64_t>, protocol::FileEvent> opens_;
  // After a collective, all ranks have the same clock. The key is its hash.
  std::unordered_map<std::uint64_t, std::weak_ptr<const protocol::FileClock>> clocks_;
  std::map<Stacks, FileConflict::Kind> gravest_reported_;
  Count bytes_ = 0;
  Count next_pruning_ = 0;
};

}  // namespace strictmpi::monitor
