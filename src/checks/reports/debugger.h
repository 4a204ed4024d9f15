// Holds a rank at a finding or a crash so that a debugger can attach, for --debug-on-error.
#pragma once

namespace strictmpi::checks {

// Lets any process of the same user attach with ptrace, where the kernel would allow only ancestors.
void allow_debugger_attach();

// Returns once a debugger has attached and resumed the process. The function is safe to call from a signal handler.
void await_debugger();

// Called at each finding, to give debuggers a place for a breakpoint. The ABI's library sets this pointer to a function
// that it exports.
inline void (*on_finding)(const char* id, const char* message) = nullptr;

}  // namespace strictmpi::checks
