#include "monitor/console.h"

#include <unistd.h>

#include "reports/causes.h"
#include "reports/output_queue.h"
#include "runtime/config/timeouts.h"

namespace strictmpi::monitor {
namespace {

std::filesystem::path working_directory() {
  std::error_code error;
  return std::filesystem::current_path(error);
}

}  // namespace

Console::Console(const Options& options, const reports::Report& report, bool shows_findings)
    : report_(report),
      text_(reports::wants_colour(options.color, STDERR_FILENO), working_directory()),
      shows_findings_(shows_findings) {}

Clock::time_point Console::show_findings_due_by(Clock::time_point time) {
  if (!shows_findings_) return kNever;
  for (std::size_t index = progress_.size(); index < report_.findings.size(); ++index) {
    const bool may_be_folded = !reports::causes_of(report_.findings[index]).empty();
    progress_.push_back({Clock::now() + (may_be_folded ? timeout::kAwaitingCause : timeout::kMergingFindings)});
  }
  Clock::time_point next = kNever;
  for (std::size_t index = 0; index < progress_.size(); ++index) {
    Progress& progress = progress_[index];
    if (progress.shown_count > 0) continue;
    if (progress.due > time) {
      next = std::min(next, progress.due);
      continue;
    }
    reports::output_queue().write(STDERR_FILENO, text_.finding(report_.findings[index]));
    progress.shown_count = report_.findings[index].count;
  }
  return next;
}

Clock::time_point Console::show_due_findings() {
  return show_findings_due_by(Clock::now());
}

void Console::forget(std::size_t index) {
  if (index < progress_.size()) progress_.erase(progress_.begin() + static_cast<Count>(index));
}

void Console::show(const std::string& text) {
  show_findings_due_by(kNever);
  reports::output_queue().write(STDERR_FILENO, text);
}

void Console::show_summary() {
  show_findings_due_by(kNever);
  std::string text;
  for (std::size_t index = 0; index < progress_.size(); ++index) {
    if (report_.findings[index].count > progress_[index].shown_count) text += text_.update(report_.findings[index]);
  }
  show(text + text_.summary(report_));
}

}  // namespace strictmpi::monitor
