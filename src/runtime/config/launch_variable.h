// The names of the environment variables that StrictMPI's launchers set for a rank. The header includes nothing, so
// that the loader's auditor can use it.
#pragma once

namespace strictmpi {

// The variable holds the numbers of a `Launch`, separated by commas. The rank comes first.
inline constexpr const char* kLaunchVariable = "STRICTMPI_LAUNCH";

// This variable names the monitor's socket too. An MPI of the MPICH family sends its PMI handshake there, which shows
// the monitor that the program uses another MPI.
inline constexpr const char* kPmiVariable = "PMI_FD";

}  // namespace strictmpi
