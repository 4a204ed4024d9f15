#include "strictmpi/merge.h"

#include <absl/strings/match.h>
#include <absl/strings/str_cat.h>

#include "generated/catalogue.h"
#include "reports/finding_merger.h"
#include "reports/json_report.h"
#include "reports/output.h"
#include "suppressions/rule_set.h"

namespace strictmpi::command {
namespace {

namespace fs = std::filesystem;

std::vector<std::string> reports_in(const std::string& folder, const std::vector<std::string>& outputs) {
  std::vector<std::string> files;
  for (const fs::directory_entry& entry : fs::recursive_directory_iterator(folder)) {
    auto is_entry = [&](const std::string& output) {
      return fs::weakly_canonical(fs::absolute(output)) == fs::weakly_canonical(entry);
    };
    const bool is_report = !entry.is_directory() && absl::EqualsIgnoreCase(entry.path().extension().string(), ".json");
    if (is_report && std::ranges::none_of(outputs, is_entry)) files.push_back(entry.path());
  }
  // An empty folder must not pass for a clean run.
  if (files.empty()) throw UsageError(folder + " holds no reports, so no job was checked");
  std::ranges::sort(files);
  return files;
}

std::vector<std::string> files_of(const Sources& sources) {
  std::vector<std::string> files;
  std::set<fs::path> listed;
  for (const std::string& path : sources.paths) {
    for (const std::string& file : fs::is_directory(path) ? reports_in(path, sources.outputs) : std::vector{path}) {
      if (listed.insert(fs::weakly_canonical(fs::absolute(file))).second) files.push_back(file);
    }
  }
  return files;
}

// Returns why the report may lack findings, or an empty string if it is complete.
std::string incompleteness_of(const reports::Report& report) {
  if (report.dropped.total() > 0) return phrase::dropped(report.dropped.total());
  const auto unfinished = std::ranges::find(report.runs, false, &reports::Run::is_finished);
  return unfinished != report.runs.end() ? phrase::unfinished(unfinished->title()) : "";
}

// Throws UsageError for a report that is refused.
bool is_to_be_merged(const reports::Report& report, const std::string& file, Incomplete incomplete) {
  const std::string reason = incomplete == Incomplete::kAccept ? "" : incompleteness_of(report);
  if (reason.empty()) return true;
  if (incomplete == Incomplete::kRefuse)
    throw UsageError(absl::StrCat(file, " is incomplete: ", reason, "; --skip-incomplete leaves it out"));
  reports::print_diagnostic(absl::StrCat(file, " is left out: ", reason));
  return false;
}

class Merger {
 public:
  explicit Merger(const Sources& sources)
      : rules_(sources.suppression_files), merger_(merged_, sources.most_findings) {}

  // Runs that have been added already are left out, with the findings that only they have seen.
  void add(reports::Report report) {
    std::map<int, int> new_indices;
    for (int index = 0; index < std::ssize(report.runs); ++index) {
      const reports::Run& run = report.runs[index];
      if (!run.id.empty() && !run_ids_.insert(run.id).second) continue;
      new_indices[index] = static_cast<int>(merged_.runs.size());
      merged_.runs.push_back(run);
    }
    if (new_indices.empty()) return;
    merged_.dropped += report.dropped;
    // Findings that the job suppressed come first, so that they keep their share of a rule's `at_most`.
    for (std::vector<reports::Finding>* list : {&report.suppressed, &report.findings}) {
      for (reports::Finding& finding : *list) {
        for (const int run : std::exchange(finding.runs, {})) {
          if (new_indices.contains(run)) finding.runs.insert(new_indices.at(run));
        }
        if (finding.runs.empty()) continue;
        rules_.apply(finding);
        merger_.add(std::move(finding));
      }
    }
  }

  reports::Report finish() {
    if (merged_.runs.empty()) throw UsageError("every report has been left out, so nothing is written");
    merged_.is_merged = true;
    merged_.unused_rules = rules_.unused_rules();
    return std::move(merged_);
  }

 private:
  reports::Report merged_;
  std::set<std::string> run_ids_;
  suppressions::RuleSet rules_;
  reports::FindingMerger merger_;
};

}  // namespace

reports::Report merge_reports(const Sources& sources) {
  Merger merger(sources);
  const std::vector<std::string> files = files_of(sources);
  std::vector<reports::Report> merged_reports;
  int refused = 0;
  for (const std::string& file : files) {
    try {
      reports::Report report = reports::read_json_report(file);
      if (!is_to_be_merged(report, file, sources.incomplete)) continue;
      // A job's own report is the original, so it comes ahead of any merged report that repeats it.
      if (report.is_merged) {
        merged_reports.push_back(std::move(report));
      } else {
        merger.add(std::move(report));
      }
    } catch (const UsageError& error) {
      reports::print_diagnostic(error.what());
      ++refused;
    }
  }
  if (refused > 0) {
    throw UsageError(
        absl::StrCat("nothing is written, since ", refused, " of ", files.size(), " files cannot be used"));
  }
  for (reports::Report& report : merged_reports) merger.add(std::move(report));
  return merger.finish();
}

}  // namespace strictmpi::command
