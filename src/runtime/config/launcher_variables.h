// The environment variables that a cluster's launcher sets for its processes: which protocol it speaks, and their
// ranks. Reading the variables opens no connection, so it is safe while the library is being loaded.
#pragma once

#include <optional>

namespace strictmpi {

inline constexpr const char* kPmiPortVariable = "PMI_PORT";

// Returns nullopt if the variable is not set to a number.
std::optional<int> number_in_variable(const char* name);

// Whether the launcher speaks PMI, through an inherited socket or through a TCP port.
bool has_pmi_socket();
bool has_pmi_port();

// This process's rank, if a cluster's launcher has started it.
std::optional<int> rank_by_launcher();

// Unsets the variables, so that a program which this process starts does not take itself for a rank.
void hide_launcher();

}  // namespace strictmpi
