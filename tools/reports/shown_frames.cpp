#include "reports/shown_frames.h"

#include <absl/strings/str_cat.h>
#include <absl/strings/str_replace.h>

#include <algorithm>

namespace strictmpi::reports {
namespace {

constexpr std::size_t kLongestWholeName = 60;
constexpr std::size_t kLongestShownName = 120;

// Returns the length of the piece of a name that starts at `position`: an operator's symbol, whose brackets do not
// nest, or one character.
std::size_t length_of_piece(std::string_view name, std::size_t position) {
  const std::string_view rest = name.substr(position);
  if (!name.substr(0, position).ends_with("operator")) return 1;
  if (rest.starts_with("()")) return 2;
  return std::clamp<std::size_t>(rest.find_first_not_of("<>=-*"), 1, rest.size());
}

std::string without_bracketed_text(std::string_view name) {
  std::string kept;
  int depth = 0;
  for (std::size_t position = 0; position < name.size();) {
    const std::string_view piece = name.substr(position, length_of_piece(name, position));
    const bool is_symbol = name.substr(0, position).ends_with("operator");
    position += piece.size();
    if (!is_symbol && (piece == ">" || piece == ")")) depth = std::max(depth - 1, 0);
    if (depth == 0) kept += piece;
    const bool opens = !is_symbol && (piece == "<" || piece == "(");
    if (opens && depth++ == 0 && !name.substr(position).starts_with(')')) kept += "...";
  }
  return kept;
}

bool is_unknown(const SourceFrame& frame) {
  return frame.function.empty() && frame.line == 0;
}

}  // namespace

std::string shortened_function(const std::string& name) {
  if (name.size() <= kLongestWholeName) return name;
  std::string shortened = without_bracketed_text(absl::StrReplaceAll(name, {{"(anonymous namespace)::", ""}}));
  if (shortened.size() <= kLongestShownName) return shortened;
  return "..." + shortened.substr(shortened.size() - kLongestShownName);
}

SourceStack shown_frames(const SourceStack& stack) {
  SourceStack shown;
  for (auto frame = stack.begin(); frame != stack.end();) {
    const auto run = std::max<Count>(std::find_if_not(frame, stack.end(), is_unknown) - frame, 1);
    std::string& name = shown.emplace_back(*frame).function;
    name = name.empty() ? "??" : shortened_function(name);
    if (run > 1) absl::StrAppend(&name, " (", run, " frames)");
    frame += run;
  }
  return shown;
}

}  // namespace strictmpi::reports
