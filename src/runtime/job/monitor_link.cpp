#include "runtime/job/monitor_link.h"

#include <sys/socket.h>

#include <cstdio>

#include "runtime/base/immortal.h"
#include "runtime/base/valgrind.h"
#include "runtime/job/exit_status.h"
#include "runtime/job/job.h"
#include "runtime/job/launch.h"
#include "runtime/job/own_monitor.h"
#include "runtime/objects/observer.h"
#include "runtime/progress/engine.h"

namespace strictmpi {
namespace {

struct Link {
  int socket = -1;
  // The process that connected. A forked child has the socket too, and must not speak for it.
  pid_t owner = 0;
};

template <class Answer>
std::optional<Answer> ask_monitor(const Notice& question) {
  if (!tell_monitor(question)) return std::nullopt;
  const std::optional<Notice> answer = receive_notice(immortal<Link>().socket);
  if (!answer || !std::holds_alternative<Answer>(*answer)) return std::nullopt;
  return std::get<Answer>(*answer);
}

// With no parent of ours, this process has to exit with the job's status itself.
int settle_status(int own_status) {
  if (launch()) return own_status;
  return ask_monitor<notice::Exit>(notice::Exit{own_status}).value_or(notice::Exit{own_status}).status;
}

// Valgrind takes the memory of a thread that still runs for a leak.
void tidy_up_for_valgrind() {
  if (is_under_valgrind() && Engine::instance != nullptr) engine().stop_service_thread();
}

// As a call, so that a finding can show the stack of the exit.
void announce_exit(int status, EntryFrame frame) {
  static constexpr Parameter kStatus{"status", [](Word word) { return std::to_string(word); }, nullptr};
  static constexpr Function kExit{"exit", {&kStatus, 1}};
  const ActiveCall call(kExit, frame, status);
  observer().exiting(status);
  observer().ending();
  tidy_up_for_valgrind();
}

void at_exit(int raw_status, void* /*unused*/) {
  if (immortal<Link>().owner != getpid()) return;
  std::fflush(nullptr);
  const int status = raw_status & 255;
  // A signal handler can exit from inside a call, whose thread may hold the lock.
  if (ActiveCall::current == nullptr) announce_exit(status, STRICTMPI_ENTRY_FRAME);

  const bool ends_job = job().is_active();
  const int job_status = ends_job && status == 0 ? kFindingStatus : status;
  if (ends_job) tell_monitor(notice::EndJob{.status = job_status});
  const int settled = settle_status(job_status);
  // glibc lets a handler call exit again: the remaining handlers run, and the new status counts.
  if (settled != status) std::exit(settled);
}

// Registered as the library is loaded, so that it runs after all of the program's handlers.
[[gnu::constructor]] void prepare_link() {
  prepare_launch();
  on_exit(at_exit, nullptr);
}

[[noreturn]] void end_job(int status) {
  std::fflush(nullptr);
  observer().ending();
  tidy_up_for_valgrind();
  tell_monitor(notice::EndJob{status});
  _exit(settle_status(status));
}

}  // namespace

void connect_to_monitor() {
  auto& link = immortal<Link>();
  if (link.owner != 0) return;
  try {
    link.socket = membership() ? membership()->monitor_descriptor
                               : start_own_monitor("monitor", command_line(), {job_memory().descriptor()}).release();
    link.owner = getpid();
  } catch (const MonitorRefused& refusal) {
    _exit(refusal.status);
  } catch (const std::system_error& error) {
    // With no monitor no finding could be told, and a silent run would pass for a clean one.
    std::fprintf(stderr, "strictmpi: %s\n", error.what());
    _exit(kCannotRunStatus);
  }
}

bool tell_monitor(const Notice& notice) {
  connect_to_monitor();
  return send_notice(immortal<Link>().socket, notice);
}

std::optional<notice::Treatment> ask_for_treatment(const Notice& notice) {
  return ask_monitor<notice::Treatment>(notice);
}

notice::Spawned ask_to_spawn(const notice::Spawn& request) {
  return ask_monitor<notice::Spawned>(request).value_or(notice::Spawned{{}, std::generic_category().message(ENOTCONN)});
}

std::string ask_about_name(const notice::Name& request) {
  return ask_monitor<notice::Name>(request).value_or(notice::Name()).port;
}

SourceStack symbolize(const CodeStack& stack) {
  return ask_monitor<notice::Symbolized>(notice::Symbolize{stack}).value_or(notice::Symbolized()).stack;
}

notice::Variables ask_for_variables(const notice::FindVariables& question) {
  return ask_monitor<notice::Variables>(question).value_or(notice::Variables());
}

void let_own_monitor_finish() {
  if (launch()) return;
  const int socket = immortal<Link>().socket;
  shutdown(socket, SHUT_WR);
  char never = 0;
  TEMP_FAILURE_RETRY(recv(socket, &never, 1, 0));
}

void abort_job(int code) {
  end_job(abort_status(code));
}

void end_job_for_finding() {
  end_job(kFindingStatus);
}

}  // namespace strictmpi
