#pragma once

namespace strictmpi {

// How a launcher tells a rank its place: "RANK,APPNUM,MEMORY_FD,MONITOR_FD".
inline constexpr const char* kLaunchVariable = "STRICTMPI_LAUNCH";

// It names the monitor's socket too. An MPI of MPICH's family greets its launcher there, and so gives itself away.
inline constexpr const char* kPmiVariable = "PMI_FD";

}  // namespace strictmpi
