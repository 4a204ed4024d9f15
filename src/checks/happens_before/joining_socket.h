// Reports a thread that reads from the socket of an MPI_Comm_join, and so takes away what that call waits for.
#pragma once

#include <algorithm>
#include <string_view>

#include "runtime/processes/ports.h"

namespace strictmpi::checks {

// Whether the function of the C library takes data from the descriptor that is its first argument.
constexpr bool reads_descriptor(std::string_view function) {
  constexpr std::string_view kReading[] = {"read", "__read_chk", "readv", "recv", "__recv_chk", "recvfrom", "recvmsg"};
  return std::ranges::count(kReading, function) > 0;
}

// Called without the library's lock, after the program has read from joining_socket.
STRICTMPI_RARE void report_read_during_join(int socket, EntryFrame frame);

}  // namespace strictmpi::checks
