// The exit statuses that StrictMPI itself returns. Statuses from 126 on follow the shell's conventions.
#pragma once

namespace strictmpi {

inline constexpr int kUsageStatus = 2;
// A finding reached --fail-on, or the job had to be ended.
inline constexpr int kFindingStatus = 66;
inline constexpr int kCannotRunStatus = 126;
inline constexpr int kNotFoundStatus = 127;
inline constexpr int kSignalStatusBase = 128;

// The status for MPI_Abort's code. Only its low byte survives, and an aborted job must not look successful.
inline int abort_status(int code) {
  return code % 256 == 0 ? kFindingStatus : code & 255;
}

}  // namespace strictmpi
