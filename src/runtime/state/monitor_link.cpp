#include "runtime/state/monitor_link.h"

#include <sys/socket.h>

#include <cstdio>

#include "generated/catalogue.h"
#include "runtime/base/no_destructor.h"
#include "runtime/base/standard_streams.h"
#include "runtime/config/exit_status.h"
#include "runtime/launchers/membership.h"
#include "runtime/launchers/own_monitor.h"
#include "runtime/state/job.h"
#include "runtime/transport/reconnection.h"

namespace strictmpi {
namespace {

struct Link {
  CheckedDescriptor socket;
  // The process that connected. A forked child inherits the socket, and must not act as the rank.
  pid_t owner = 0;
  // The monitor has given the job's exit status, and reads no more messages.
  bool has_final_status = false;
};

CheckedDescriptor start_monitor_of_one_rank() {
  return CheckedDescriptor::of(start_own_monitor("monitor", command_line(), {job_memory().descriptor()}).release());
}

bool send_to_monitor(const MonitorMessage& message) {
  auto& link = singleton<Link>();
  if (!link.socket.is_intact()) {
    // A cluster's monitor takes a closed socket for the end of the rank, so there is no reconnecting to it.
    if (link.owner != getpid() || link.has_final_status || job_memory().is_under_launcher()) return false;
    link.socket = CheckedDescriptor::of(request_reconnection(own_slot(), job_memory().monitor()).release());
  }
  return send_monitor_message(link.socket.number, message);
}

template <class Reply>
std::optional<Reply> ask_monitor(const MonitorMessage& request) {
  if (!notify_monitor(request)) return std::nullopt;
  const std::optional<MonitorMessage> reply = receive_monitor_message(singleton<Link>().socket.number);
  if (!reply || !std::holds_alternative<Reply>(*reply)) return std::nullopt;
  return std::get<Reply>(*reply);
}

}  // namespace

void connect_to_monitor() {
  auto& link = singleton<Link>();
  if (link.owner != 0) return;
  const StandardStreamsReserved reserved;
  try {
    link.socket = membership() ? membership()->monitor : start_monitor_of_one_rank();
    link.owner = getpid();
  } catch (const MonitorRefused& refusal) {
    _exit(refusal.status);
  } catch (const std::system_error& error) {
    // Without a monitor no finding could be reported, and a silent run would pass for a clean one.
    std::fprintf(stderr, "strictmpi: %s\n", error.what());
    _exit(kCannotRunStatus);
  }
}

bool notify_monitor(const MonitorMessage& message) {
  connect_to_monitor();
  if (send_to_monitor(message)) return true;
  if (!std::holds_alternative<protocol::Finding>(message)) end_for_lost_monitor();
  return false;
}

void end_for_lost_monitor() {
  if (singleton<Link>().has_final_status) return;
  own_slot().has_lost_monitor = true;
  std::fflush(nullptr);
  std::fprintf(stderr, "strictmpi: %s\n", phrase::monitor_lost(job_rank()).c_str());
  _exit(kFindingStatus);
}

std::optional<protocol::Disposition> ask_for_disposition(const MonitorMessage& message) {
  return ask_monitor<protocol::Disposition>(message);
}

protocol::Plan ask_for_plan() {
  return ask_monitor<protocol::Plan>(protocol::Plan()).value_or(protocol::Plan());
}

protocol::Spawned ask_to_spawn(const protocol::Spawn& request) {
  return ask_monitor<protocol::Spawned>(request).value_or(
      protocol::Spawned{{}, std::generic_category().message(ENOTCONN)});
}

std::string ask_about_name(const protocol::Name& request) {
  return ask_monitor<protocol::Name>(request).value_or(protocol::Name()).port;
}

SourceStack symbolize(const CodeStack& stack) {
  return ask_monitor<protocol::Symbolized>(protocol::Symbolize{stack}).value_or(protocol::Symbolized()).stack;
}

protocol::Variables ask_for_variables(const protocol::FindVariables& request) {
  return ask_monitor<protocol::Variables>(request).value_or(protocol::Variables());
}

protocol::ArgumentTrace ask_for_trace(const protocol::TraceArgument& request) {
  return ask_monitor<protocol::ArgumentTrace>(request).value_or(protocol::ArgumentTrace());
}

bool ask_whether_ended(const protocol::ScopeEnd& request) {
  const auto answer = ask_monitor<protocol::ScopeEnd>(request);
  return answer && answer->has_ended;
}

bool ask_whether_instrumented(const CodeAddress& module) {
  const auto answer = ask_monitor<protocol::Instrumentation>(protocol::Instrumentation{module});
  return answer && answer->is_whole;
}

int final_exit_status(int own_status) {
  if (launch()) return own_status;
  const std::optional<protocol::Exit> reply = ask_monitor<protocol::Exit>(protocol::Exit{own_status});
  if (!reply) end_for_lost_monitor();
  singleton<Link>().has_final_status = true;
  return reply ? reply->status : own_status;
}

bool is_rank_process() {
  return singleton<Link>().owner == getpid();
}

void wait_for_own_monitor() {
  if (launch() || !singleton<Link>().socket.is_intact()) return;
  const int socket = singleton<Link>().socket.number;
  shutdown(socket, SHUT_WR);
  char unused = 0;
  TEMP_FAILURE_RETRY(recv(socket, &unused, 1, 0));
}

}  // namespace strictmpi
