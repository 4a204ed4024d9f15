// A rank's connection to its monitor, the process that symbolizes findings, writes the reports and ends the job. The
// connection is one socket. The ask_ functions block until the monitor replies.
#pragma once

#include "runtime/protocol/monitor_protocol.h"

namespace strictmpi {

// Connects to the launcher's monitor or, in a program that was started by itself, starts one. Later calls do nothing.
void connect_to_monitor();

// Sends a message, and reconnects first if the program has closed the socket. If the monitor is unreachable, the
// process ends, unless the message is a finding: then the result is false, and the caller prints the finding before it
// ends the process.
bool notify_monitor(const MonitorMessage& message);

// Ends the process, since a job whose findings cannot be reported must not pass. Returns only if the monitor has
// already given the job's exit status.
void end_for_lost_monitor();

// Sends the message and waits for the reply. Returns nullopt if the monitor is unreachable.
std::optional<protocol::Disposition> ask_for_disposition(const MonitorMessage& message);

protocol::Plan ask_for_plan();
protocol::Spawned ask_to_spawn(const protocol::Spawn& request);
std::string ask_about_name(const protocol::Name& request);

// The monitor answers these two queries, so that ranks need not load debug information.
SourceStack symbolize(const CodeStack& stack);
protocol::Variables ask_for_variables(const protocol::FindVariables& request);
protocol::ArgumentTrace ask_for_trace(const protocol::TraceArgument& request);
bool ask_whether_ended(const protocol::ScopeEnd& request);
bool ask_whether_instrumented(const CodeAddress& module);

// Returns the status to exit with. Under mpiexec or `strictmpi run`, that is `own_status`. Otherwise the call waits for
// the monitor to write the reports, and returns the job's status.
int final_exit_status(int own_status);

// Returns false before the monitor is connected, and in a child that the rank has forked.
bool is_rank_process();

// In a rank that neither mpiexec nor `strictmpi run` has started, waits until the monitor has written the reports. A
// signal handler may call this function.
void wait_for_own_monitor();

}  // namespace strictmpi
