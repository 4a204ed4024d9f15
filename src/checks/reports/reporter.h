#pragma once

#include "runtime/errors/problem.h"
#include "runtime/job/monitor_protocol.h"

namespace strictmpi::checks {

// Makes a finding of the problem. The program goes on, unless it is an error and --halt-on-error was given.
STRICTMPI_RARE void report(Problem problem);
// The same for a mistake that these ranks made together.
STRICTMPI_RARE void report_on(const RankSet& ranks, Problem problem);
// For the call that ends this rank. The finding shows the calls before it too.
void report_ending(Problem problem);

// See strictmpi_expect. False if there is no such id.
bool expect_finding(const char* id);

// It hears of each occurrence of a finding that is not suppressed, on any thread and with the lock held.
inline void (*finding_listener)(const Problem& problem, bool is_error) = nullptr;

Wording wording_of(const Problem& problem);

// A finding goes to the monitor when it is first seen and whenever its count has doubled. This sends the rest.
void flush_repeats();

}  // namespace strictmpi::checks
