// Merges the JSON reports of several jobs into one, and applies suppression rules to the result.
#pragma once

#include "reports/report.h"

namespace strictmpi::command {

// What to do with a report that is unfinished or has dropped findings.
enum class Incomplete { kAccept, kRefuse, kSkip };

struct Sources {
  // Report files, and folders that are searched recursively for .json files.
  std::vector<std::string> paths;
  // Files that this command is about to write. They may lie in those folders, and are not read from there.
  std::vector<std::string> outputs;
  std::vector<std::string> suppression_files;
  Count most_findings;
  Incomplete incomplete = Incomplete::kAccept;
};

// Returns one report with all runs, in which repeated findings are merged. If any files cannot be used, prints an error
// for each and throws UsageError.
reports::Report merge_reports(const Sources& sources);

}  // namespace strictmpi::command
