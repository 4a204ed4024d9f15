// How a rank's process ends. An exit handler, which runs after all of the program's, runs the final checks and ends the
// job if MPI is still in use.
#pragma once

namespace strictmpi {

// Each of these functions ends every rank of the job, and this process at once.
[[noreturn]] void abort_job(int code);
[[noreturn]] void end_job_for_finding();

}  // namespace strictmpi
