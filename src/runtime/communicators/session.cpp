#include "runtime/communicators/session.h"

#include <absl/strings/match.h>

#include "runtime/base/no_destructor.h"
#include "runtime/communicators/comm.h"
#include "runtime/state/job.h"

namespace strictmpi {
namespace {

constexpr SessionId kFirstSession = kWorldModel + 1;

using Records = std::vector<SessionRecord>;

}  // namespace

Ref<Session> make_session(Errhandler& errhandler) {
  auto& records = singleton<Records>();
  auto session = make_ref<Session>();
  session->session = kFirstSession + records.size();
  session->errhandler = errhandler;
  session->hints = {{"thread_level", name_of(ThreadLevel::kMultiple)}, {kMemoryKindsKey, kMemoryKinds}};
  records.push_back({session.get(), current_call().site});
  return session;
}

void record_session_finalized(SessionId id) {
  SessionRecord& record = singleton<Records>()[id - kFirstSession];
  record = {nullptr, record.initialized, current_call().site};
}

Session* find_session(SessionId id) {
  return id < kFirstSession ? nullptr : record_of_session(id).open;
}

const SessionRecord& record_of_session(SessionId id) {
  return singleton<Records>().at(id - kFirstSession);
}

const SessionRecord* last_session() {
  return singleton<Records>().empty() ? nullptr : &singleton<Records>().back();
}

std::optional<Members> find_process_set(std::string_view name) {
  const std::string text(name);
  if (absl::EqualsIgnoreCase(text, kProcessSets[0])) return world_members();
  if (absl::EqualsIgnoreCase(text, kProcessSets[1])) return Members({job().self});
  return std::nullopt;
}

}  // namespace strictmpi
