// Reads and writes suppression files, which are TOML with a [[suppress]] table for each rule.
#pragma once

#include "suppressions/rule.h"

namespace strictmpi::suppressions {

// Throws UsageError, with the line of the mistake.
std::vector<Rule> read_rules(const std::string& path);

std::string rules_as_toml(const std::vector<Rule>& rules);

}  // namespace strictmpi::suppressions
