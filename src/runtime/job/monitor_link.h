#pragma once

#include "runtime/job/monitor_protocol.h"

namespace strictmpi {

// Under mpiexec there is a monitor already. Otherwise one is started.
void connect_to_monitor();

// False if the program has closed the connection.
bool tell_monitor(const Notice& notice);

// Tells the monitor, and waits for its answer. None if the program has closed the connection.
std::optional<notice::Treatment> ask_for_treatment(const Notice& notice);

notice::Spawned ask_to_spawn(const notice::Spawn& request);
std::string ask_about_name(const notice::Name& request);

// Both ask the monitor, so that ranks need not load debug information.
SourceStack symbolize(const CodeStack& stack);
notice::Variables ask_for_variables(const notice::FindVariables& question);

// For a signal handler. A rank with no parent of ours waits here until the reports are written.
void let_own_monitor_finish();

// Both end every rank, and this process at once.
[[noreturn]] void abort_job(int code);
[[noreturn]] void end_job_for_finding();

}  // namespace strictmpi
