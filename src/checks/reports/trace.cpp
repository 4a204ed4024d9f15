#include "checks/reports/trace.h"

#include <absl/strings/str_cat.h>

#include <cstdio>

#include "runtime/base/printable.h"
#include "runtime/config/launch.h"

namespace strictmpi::checks {
namespace {

void print(const char* direction, const std::string& text) {
  std::fputs(absl::StrCat("[rank ", job_rank(), "] ", direction, " ", printable(text), "\n").c_str(), stderr);
}

}  // namespace

void trace_entry(const Call& call) {
  print(">", call.describe());
}

void trace_exit(const Call& call, bool has_succeeded, const std::string& result) {
  print("<", absl::StrCat(has_succeeded ? call.describe_results() : call.describe(), " = ", result));
}

}  // namespace strictmpi::checks
