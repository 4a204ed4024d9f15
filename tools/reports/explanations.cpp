#include "reports/explanations.h"

#include <absl/strings/str_cat.h>
#include <absl/strings/str_split.h>

#include <algorithm>

namespace strictmpi::reports {
namespace {

std::string indented(const char* program) {
  std::string text;
  for (const absl::string_view line : absl::StrSplit(absl::StripTrailingAsciiWhitespace(program), '\n')) {
    absl::StrAppend(&text, line.empty() ? "" : "    ", line, "\n");
  }
  return text;
}

}  // namespace

std::string Explanation::text() const {
  return absl::StrCat(severity, "[", id, "]: ", message, "\n\n",
                      "Error class: ", *mpi_class != '\0' ? mpi_class : "that of the argument at fault", "\n",
                      "MPI 5.0 standard: ", section, "\n", "Fix: ", fix, "\n\n", "Wrong, at the line marked \"here\" (",
                      commands, "):\n\n", indented(wrong_program), "\nFixed:\n\n", indented(fixed_program));
}

std::string Explanation::markdown() const {
  return absl::StrCat("**Fix:** ", fix, "\n\n**MPI 5.0 standard:** ", section, "\n\nWrong:\n\n```", language, "\n",
                      wrong_program, "```\n\nFixed:\n\n```", language, "\n", fixed_program, "```\n");
}

const Explanation* find_explanation(std::string_view id) {
  const auto found = std::ranges::find(explanations(), id, &Explanation::id);
  return found != explanations().end() ? &*found : nullptr;
}

}  // namespace strictmpi::reports
