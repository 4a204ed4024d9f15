#include "monitor/fortran_statements.h"

#include <absl/strings/ascii.h>

#include <filesystem>

namespace strictmpi::monitor {
namespace {

constexpr std::size_t kContinuationColumn = 5;

std::string extension_of(const std::string& path) {
  return absl::AsciiStrToLower(std::filesystem::path(path).extension().string());
}

class Statements {
 public:
  Statements(const std::vector<std::string>& lines, const std::string& extension)
      : lines_(lines), is_fixed_form_(extension == ".f" || extension == ".for" || extension == ".ftn") {}

  std::size_t start_of(std::size_t line) const {
    while (continues_the_last(line)) --line;
    return line;
  }

  std::string around(std::size_t line) const {
    line = start_of(line);
    std::string text = code_of(line);
    while (++line < lines_.size() && continues_the_last(line)) text += " " + code_of(line);
    return absl::AsciiStrToLower(text);
  }

 private:
  std::string code_of(std::size_t line) const {
    std::string code(absl::StripTrailingAsciiWhitespace(lines_[line].substr(0, lines_[line].find('!'))));
    return is_fixed_form_ && !code.starts_with('\t') ? code.erase(0, kContinuationColumn + 1) : code;
  }

  bool continues_the_last(std::size_t line) const {
    if (line == 0) return false;
    if (is_fixed_form_)
      return lines_[line].find_first_not_of(' ') == kContinuationColumn && lines_[line][kContinuationColumn] != '!';
    // Comments can stand between its lines.
    while (line > 1 && code_of(line - 1).empty()) --line;
    return code_of(line - 1).ends_with('&');
  }

  const std::vector<std::string>& lines_;
  const bool is_fixed_form_;
};

}  // namespace

bool is_fortran_source(const std::string& path) {
  return extension_of(path).starts_with(".f");
}

int first_line_of_statement(SourceFiles& sources, const SourceFrame& frame) {
  const std::vector<std::string>& lines = sources.lines_of(frame.file);
  if (frame.line < 1 || frame.line > std::ssize(lines)) return frame.line;
  return static_cast<int>(Statements(lines, extension_of(frame.file)).start_of(frame.line - 1)) + 1;
}

std::vector<std::string> names_in_statement(SourceFiles& sources, const SourceFrame& frame) {
  const std::vector<std::string>& lines = sources.lines_of(frame.file);
  if (frame.line < 1 || frame.line > std::ssize(lines)) return {};
  std::vector<std::string> names;
  std::string word;
  for (const char each : Statements(lines, extension_of(frame.file)).around(frame.line - 1) + " ") {
    if (absl::ascii_isalnum(each) || each == '_') {
      word += each;
      continue;
    }
    if (absl::ascii_isalpha(word[0])) names.push_back(word);
    word = each == '%' ? "%" : "";
  }
  return names;
}

}  // namespace strictmpi::monitor
