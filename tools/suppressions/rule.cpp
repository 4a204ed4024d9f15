#include "suppressions/rule.h"

#include <absl/strings/str_replace.h>
#include <fnmatch.h>

#include <algorithm>

#include "reports/source_text.h"

namespace strictmpi::suppressions {
namespace {

bool fits(const std::string& glob, const std::string& text) {
  return glob.empty() || fnmatch(glob.c_str(), text.c_str(), FNM_CASEFOLD) == 0;
}

bool fits_end_of_path(const std::string& glob, const std::string& path) {
  const std::string end = glob.starts_with("./") ? glob.substr(2) : glob;
  return fits(end, path) || fits("*/" + end, path);
}

bool fits_file(const std::string& glob, const SourceFrame& frame) {
  return fits_end_of_path(glob, frame.file);
}

// A C++ function can be named without its scope and parameters, as gcc's debug information names a static one.
bool fits_function(const std::string& glob, const SourceFrame& frame) {
  return fits(glob, frame.function) || fits(glob + "(*", frame.function) || fits("*::" + glob + "(*", frame.function);
}

}  // namespace

bool Rule::matches(const reports::Finding& finding, const reports::SourceLocation& location) const {
  if (!fits(id, finding.id) || !fits(call, location.function())) return false;
  if (!stack.empty() && !std::ranges::equal(stack, location.stack, fits_function)) return false;
  if (!stack_files.empty() && !std::ranges::equal(stack_files, location.stack, fits_file)) return false;
  if (function.empty() && file.empty() && library.empty() && source.empty()) return true;

  return std::ranges::any_of(location.stack, [this](const SourceFrame& frame) {
    // A test stage may have the program and not its sources.
    const bool has_source = source.empty() || frame.source.empty() ||
                            reports::essence_of(source, frame.file) == reports::essence_of(frame.source, frame.file);
    return fits_function(function, frame) && fits_file(file, frame) && fits_end_of_path(library, frame.module) &&
           has_source;
  });
}

std::string glob_for(std::string_view text) {
  return absl::StrReplaceAll(std::string(text),
                             {{"\\", "\\\\"}, {"*", "\\*"}, {"?", "\\?"}, {"[", "\\["}, {"\uFFFD", "*"}});
}

}  // namespace strictmpi::suppressions
