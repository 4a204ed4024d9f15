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
// A name also fits the copies that an optimizer makes of the function.
bool fits_function(const std::string& glob, const SourceFrame& frame) {
  const std::string globs[] = {glob, glob + "(*", "*::" + glob + "(*", glob + ".*", glob + " \\[clone *"};
  return std::ranges::any_of(globs, [&](const std::string& each) { return fits(each, frame.function); });
}

bool fits_stack(const Rule& rule, const SourceStack& frames) {
  if (!rule.is_stack_partial) {
    return (rule.stack.empty() || std::ranges::equal(rule.stack, frames, fits_function)) &&
           (rule.stack_files.empty() || std::ranges::equal(rule.stack_files, frames, fits_file));
  }
  std::size_t next = 0;
  for (const SourceFrame& frame : frames) {
    const bool has_function = next >= rule.stack.size() || fits_function(rule.stack[next], frame);
    const bool has_file = next >= rule.stack_files.size() || fits_file(rule.stack_files[next], frame);
    if (has_function && has_file) ++next;
  }
  return next >= std::max(rule.stack.size(), rule.stack_files.size());
}

}  // namespace

bool Rule::matches(const reports::Finding& finding, const reports::SourceLocation& location) const {
  if (!fits(id, finding.id) || !fits(call, location.function())) return false;
  if (!fits_stack(*this, location.stack)) return false;
  if (function.empty() && file.empty() && library.empty() && source.empty()) return true;

  return std::ranges::any_of(location.stack, [this](const SourceFrame& frame) {
    // A test stage may have the program and not its sources.
    const bool has_source =
        source.empty() || frame.source.empty() ||
        reports::normalized_line(source, frame.file) == reports::normalized_line(frame.source, frame.file);
    return fits_function(function, frame) && fits_file(file, frame) && fits_end_of_path(library, frame.module) &&
           has_source;
  });
}

std::string glob_for(std::string_view text) {
  return absl::StrReplaceAll(std::string(text),
                             {{"\\", "\\\\"}, {"*", "\\*"}, {"?", "\\?"}, {"[", "\\["}, {"\uFFFD", "*"}});
}

}  // namespace strictmpi::suppressions
