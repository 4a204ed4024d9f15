// Reports conflicting accesses to files, and opens against MPI_MODE_UNIQUE_OPEN, from the ranks' logs. A file's
// findings are made when no rank has it open any more, or when the job ends.
#pragma once

#include <unordered_map>

#include "monitor/files/file_history.h"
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
  void limit_memory();
  void report_conflicts(KnownFile& file, bool is_final);
  void report(const FileConflict& conflict, const std::string& name, const RankSet& ranks);
  const Location& site_of(const FileCall& call) const { return sites_[call.rank][call.site]; }

  Monitor& monitor_;
  RankAccess& rank_access_;
  std::vector<std::vector<Location>> sites_;
  std::vector<FilePoint> latest_;
  std::unordered_map<std::uint64_t, KnownFile> files_;
  // The file of each rank's open handles.
  std::map<std::pair<int, std::uint64_t>, std::uint64_t> file_of_handle_;
  // After a collective, all ranks have the same clock. The key is its hash.
  std::unordered_map<std::uint64_t, std::weak_ptr<const protocol::FileClock>> clocks_;
  std::map<Stacks, FileConflict::Kind> gravest_reported_;
  Count bytes_ = 0;
  Count next_pruning_ = 0;
};

}  // namespace strictmpi::monitor
