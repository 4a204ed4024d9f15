// Turns the problems that checks detect into findings, and sends them to the monitor. Problems with the same catalogue
// entry, error class and calls are counted as occurrences of one finding. A rank waits for the monitor's reply only at
// a first occurrence, and only if suppressions, expectations or --debug-on-error are in use.
#pragma once

#include "runtime/errors/problem.h"
#include "runtime/protocol/monitor_protocol.h"

namespace strictmpi::checks {

// Reports the problem as a finding. The program goes on, unless the finding is an error and --halt-on-error was given.
STRICTMPI_RARE void report(Problem problem);
// Like report(), for a mistake that the given ranks made together.
STRICTMPI_RARE void report_on(const RankSet& ranks, Problem problem);
// Reports a problem with the call that ends this rank. The finding also shows the preceding calls.
void report_ending(Problem problem);

// Counts the calls of report() and report_on().
inline std::uint64_t problems_reported = 0;

// Implements strictmpi_expect. Returns false if no finding has that id.
bool expect_finding(const char* id);

// Called for each occurrence of a finding that is not suppressed, on any thread and with the library's lock held.
inline void (*finding_listener)(const Problem& problem, bool is_error) = nullptr;

// Sends all that the monitor has not received yet: the blocking log, the counts of what went unchecked, and the repeats
// of findings. Otherwise a finding is sent only when it first occurs and whenever its count has doubled.
void flush_records();
// That function also calls this one, for the checks above the reporter.
inline void (*flush_further_records)() = nullptr;

}  // namespace strictmpi::checks
