#include "monitor/source_files.h"

#include <absl/strings/ascii.h>
#include <absl/strings/strip.h>

#include <filesystem>
#include <fstream>

namespace strictmpi::monitor {
namespace {

constexpr std::size_t kLongestLine = 200;
constexpr std::uintmax_t kLargestFile = 64 << 20;
constexpr int kSurroundingLines = 2;
constexpr int kLongestStatement = 16;

}  // namespace

const std::vector<std::string>& SourceFiles::lines_of(const std::string& path) {
  auto [position, is_new] = lines_.try_emplace(path);
  std::error_code error;
  if (is_new && std::filesystem::is_regular_file(path, error) &&
      std::filesystem::file_size(path, error) <= kLargestFile) {
    std::ifstream file(path);
    for (std::string line; std::getline(file, line);) {
      const absl::string_view text = absl::StripTrailingAsciiWhitespace(absl::StripPrefix(line, "\xEF\xBB\xBF"));
      position->second.emplace_back(text.substr(0, kLongestLine));
    }
  }
  return position->second;
}

std::string SourceFiles::statement_at(const SourceFrame& frame) {
  const std::vector<std::string>& lines = lines_of(frame.file);
  const Count end = frame.line < 1 ? 0 : std::min<Count>(std::ssize(lines), frame.line + kLongestStatement);
  std::string text;
  for (Count index = std::max(frame.line - 1, 0); index < end && text.find(';') == std::string::npos; ++index) {
    text += lines[index] + "\n";
  }
  return text;
}

void SourceFiles::add_text(SourceStack& stack, bool with_surroundings) {
  for (SourceFrame& frame : stack) {
    const std::vector<std::string>& lines = lines_of(frame.file);
    if (frame.line < 1 || frame.line > std::ssize(lines)) continue;
    const auto line = lines.begin() + frame.line - 1;
    frame.source = *line;
    if (!std::exchange(with_surroundings, false)) continue;
    frame.before.assign(line - std::min(frame.line - 1, kSurroundingLines), line);
    frame.after.assign(line + 1, line + 1 + std::min<Count>(std::ssize(lines) - frame.line, kSurroundingLines));
  }
}

}  // namespace strictmpi::monitor
