#include "checks/state/sessions.h"

#include <absl/strings/str_join.h>

#include "checks/arguments/values.h"
#include "checks/reports/reporter.h"
#include "checks/threads/rules.h"
#include "generated/catalogue.h"

namespace strictmpi::checks {
namespace {

Site opener_of(SessionId session) {
  return session == kWorldModel ? job().initialized_by.site : record_of_session(session).initialized;
}

std::string in_quotes(std::string_view text) {
  return '"' + std::string(text) + '"';
}

}  // namespace

void check_session(SessionId session, Name name) {
  if (session == kWorldModel && job().phase == Phase::kStarting) refuse(problem::SessionNoWorld{name.text()});
  if (session == kWorldModel && job().phase == Phase::kFinalized)
    refuse(problem::SessionFinalized{name.text(), job().finalized_by});
  if (session != kWorldModel && find_session(session) == nullptr) {
    refuse(problem::SessionFinalized{name.text(), record_of_session(session).finalized});
  }
  const bool is_subject_to_level = ActiveCall::current->function().is_subject_to_thread_level;
  if (session == kWorldModel && current_session() == kNoSession && is_subject_to_level) check_level_of_world_model();
  in_same_session(session, name);
}

void report_mixed_sessions(SessionId session, Name name) {
  report(problem::SessionMixed{name.text(), opener_of(current_session()), opener_of(session)});
}

void freed_in_time(const Object& object, Name name) {
  const SessionId session = object.session;
  if (session != kNoSession && session != kWorldModel && find_session(session) == nullptr)
    report(problem::SessionFinalized{name.text(), record_of_session(session).finalized});
}

void needs_world_model(const char* what) {
  if (job().phase == Phase::kStarting && job().open_sessions > 0) report(problem::SessionNeedsWorld{what});
}

void can_open_session(const Hints& hints) {
  const std::optional<std::string> level = hints.get("thread_level");
  std::vector<std::string> levels;
  for (int each = 0; each <= static_cast<int>(ThreadLevel::kMultiple); ++each)
    levels.emplace_back(name_of(static_cast<ThreadLevel>(each)));
  if (!level || std::ranges::count(levels, *level) > 0) return;
  refuse_constant(in_quotes(*level), absl::StrJoin(levels, ", "), "thread_level", ErrorClass::kInfoValue);
}

Members process_set(std::string_view set_name, Name name) {
  if (const std::optional<Members> members = find_process_set(set_name)) return *members;
  refuse_constant(in_quotes(set_name), absl::StrJoin(kProcessSets, ", "), name, ErrorClass::kArg);
}

}  // namespace strictmpi::checks
