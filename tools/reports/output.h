// Simple output for the tools: blocking writes to any descriptor, and one-line diagnostics.
#pragma once

#include <string>
#include <string_view>

namespace strictmpi::reports {

// Blocks until the reader has taken the bytes. Returns false, with errno set, if not all of them could be written.
bool write_all(int descriptor, std::string_view bytes);

// Queues a line for standard error, after the tool's name, such as "mpiexec: rank 1 exited with status 3".
void print_diagnostic(const std::string& text);

}  // namespace strictmpi::reports
