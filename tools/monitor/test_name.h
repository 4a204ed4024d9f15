// Finds the name of the test that a job belongs to. pytest puts it in the environment. ctest and Meson do not, but can
// list their tests, so the process that the runner has started is compared with each test's command and variables.
#pragma once

#include <string>

namespace strictmpi::monitor {

// Returns an empty string if there is no test runner among this process's ancestors, or no single test that fits.
std::string name_of_running_test();

}  // namespace strictmpi::monitor
