#include "monitor/source_files.h"

#include <absl/strings/ascii.h>
#include <absl/strings/strip.h>

#include <algorithm>
#include <filesystem>
#include <fstream>

namespace strictmpi::monitor {
namespace {

constexpr std::size_t kLongestShownLine = 200;
constexpr std::uintmax_t kLargestFile = 64 << 20;
constexpr int kSurroundingLines = 2;

std::string shown_part(const std::string& line) {
  return line.substr(0, kLongestShownLine);
}

}  // namespace

const std::vector<std::string>& SourceFiles::lines_of(const std::string& path) {
  auto [position, is_new] = lines_.try_emplace(path);
  std::error_code error;
  if (is_new && std::filesystem::is_regular_file(path, error) &&
      std::filesystem::file_size(path, error) <= kLargestFile) {
    std::ifstream file(path);
    for (std::string line; std::getline(file, line);) {
      position->second.emplace_back(absl::StripTrailingAsciiWhitespace(absl::StripPrefix(line, "\xEF\xBB\xBF")));
    }
  }
  return position->second;
}

CTokens SourceFiles::c_tokens_of(const std::string& path) {
  auto [position, is_new] = c_tokens_.try_emplace(path);
  if (is_new) position->second = tokenize_c(lines_of(path));
  return position->second;
}

const CMacros& SourceFiles::macros_of(const std::string& path) {
  return macros_.try_emplace(path, lines_of(path)).first->second;
}

void SourceFiles::add_text(SourceStack& stack, bool with_surroundings) {
  for (SourceFrame& frame : stack) {
    const std::vector<std::string>& lines = lines_of(frame.file);
    if (frame.line < 1 || frame.line > std::ssize(lines)) continue;
    const auto line = lines.begin() + frame.line - 1;
    frame.source = shown_part(*line);
    if (!std::exchange(with_surroundings, false)) continue;
    const auto first = line - std::min(frame.line - 1, kSurroundingLines);
    const auto end = line + 1 + std::min<Count>(std::ssize(lines) - frame.line, kSurroundingLines);
    std::transform(first, line, std::back_inserter(frame.before), shown_part);
    std::transform(line + 1, end, std::back_inserter(frame.after), shown_part);
  }
}

}  // namespace strictmpi::monitor
