#include "monitor/report_files.h"

#include <absl/strings/ascii.h>
#include <absl/strings/str_cat.h>

#include <random>

#include "reports/formats.h"
#include "reports/output.h"
#include "reports/paths.h"
#include "runtime/config/timeouts.h"

namespace strictmpi::monitor {
namespace {

namespace fs = std::filesystem;

constexpr int kPauseToWriteRatio = 20;
constexpr std::size_t kLongestStem = 64;

// The name has a random part, since process ids repeat across containers that share a folder.
std::string unique_path(const std::string& folder, const reports::Run& run) {
  std::error_code error;
  fs::create_directories(folder, error);
  if (!fs::is_directory(folder)) throw std::system_error(error, "cannot make the report folder " + folder);

  std::string stem =
      fs::path(run.command.empty() ? "job" : run.command.front()).filename().string().substr(0, kLongestStem);
  std::ranges::replace_if(
      stem, [](char letter) { return !absl::ascii_isalnum(letter); }, '_');
  std::random_device random;
  return fs::path(folder) /
         absl::StrCat(stem, "-", absl::Hex(std::uint64_t{random()} << 32 | random(), absl::kZeroPad16), ".json");
}

}  // namespace

ReportFiles::ReportFiles(const Options& options, const reports::Report& report)
    : report_(report), settings_{reports::find_source_root(options.source_root), options.fail_on} {
  std::vector<std::string> paths = options.reports;
  if (!options.report_folder.empty()) paths.push_back(unique_path(options.report_folder, report.runs.front()));
  for (const std::string& path : paths) files_.push_back({format_of_report(path), {path, "the report"}});
  write_interim();
}

void ReportFiles::write_interim() {
  const Clock::time_point start = Clock::now();
  for (const auto& [format, output] : files_) {
    if (output.can_be_rewritten()) output.write(reports::render(report_, format, settings_));
  }
  earliest_update_ = Clock::now() + kPauseToWriteRatio * (Clock::now() - start);
}

void ReportFiles::note_change() {
  update_at_ = std::min(update_at_, std::max(Clock::now() + timeout::kReportUpdate, earliest_update_));
}

Clock::time_point ReportFiles::update() {
  if (Clock::now() < update_at_) return update_at_;
  update_at_ = kNever;
  try {
    write_interim();
  } catch (const std::system_error&) {
    // The previous version of the file remains. If the disk is still full at the end, the error is printed then.
  }
  return update_at_;
}

bool ReportFiles::write_final() const {
  bool has_written_all = true;
  for (const auto& [format, output] : files_) {
    try {
      output.write(reports::render(report_, format, settings_));
    } catch (const std::system_error& error) {
      reports::print_diagnostic(error.what());
      has_written_all = false;
    }
  }
  return has_written_all;
}

}  // namespace strictmpi::monitor
