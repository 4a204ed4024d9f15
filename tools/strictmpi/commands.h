#pragma once

#include "runtime/job/options.h"

// Each returns the exit status, or throws.
namespace strictmpi::command {

// It writes `options.reports`.
int report(const std::vector<std::string>& inputs, const Options& options, bool shows_stacks);
// With no output, it prints the rules.
int baseline(const std::vector<std::string>& inputs, const std::string& output, const Options& options);
int explain(const std::string& id);
int list_checks();
// As one rank of the job that a launcher starts.
int run(std::vector<std::string> words);

}  // namespace strictmpi::command
