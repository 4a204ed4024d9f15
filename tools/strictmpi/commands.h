// The subcommands of the `strictmpi` tool. Each returns the exit status, or throws.
#pragma once

#include "runtime/config/options.h"

namespace strictmpi::command {

// Merges JSON reports, prints their findings, and writes the files in `options.reports`.
int report(const std::vector<std::string>& inputs, const Options& options, bool shows_stacks);
// Writes rules that suppress the reports' findings, to standard output if `output` is empty.
int baseline(const std::vector<std::string>& inputs, const std::string& output, const Options& options,
             bool skips_incomplete);
int explain(const std::string& id);
int list_checks();
// Runs a program as one rank of the job that a cluster's launcher starts.
int run(std::vector<std::string> words);

}  // namespace strictmpi::command
