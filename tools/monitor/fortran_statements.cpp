#include "monitor/fortran_statements.h"

#include <absl/strings/ascii.h>

#include <filesystem>

#include "reports/source_text.h"

namespace strictmpi::monitor {
namespace {

using reports::extension_of;

constexpr std::size_t kContinuationColumn = 5;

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

// Without those of components.
std::vector<std::string> names_in(const std::string& text) {
  std::vector<std::string> names;
  std::string word;
  for (const char each : text + " ") {
    if (absl::ascii_isalnum(each) || each == '_') {
      word += each;
      continue;
    }
    if (absl::ascii_isalpha(word[0])) names.push_back(word);
    word = each == '%' ? "%" : "";
  }
  return names;
}

// One of them could stand for several arguments.
bool has_macros(const std::string& path, const std::vector<std::string>& lines) {
  auto is_directive = [](const std::string& line) { return line.starts_with('#'); };
  return std::filesystem::path(path).extension() != extension_of(path) || std::ranges::any_of(lines, is_directive);
}

// It gives up on anything that it could misread, such as a string, a second statement or what is left of one.
void read_call(const std::string& text, notice::FortranStatement& statement) {
  const auto call = std::ranges::find(statement.names, "call");
  if (std::ranges::count(statement.names, "call") != 1 || call + 1 == statement.names.end()) return;
  const std::size_t start = text.find(call[1]);
  if (text.find_first_of("'\";") != std::string::npos) return;
  int depth = 0;
  int arguments = 0;
  for (const char each : text.substr(start + call[1].size())) {
    if (each == ')' || each == ']') {
      --depth;
    } else if (each == '(' || each == '[') {
      ++depth;
    } else if (each != ' ' && each != '&') {
      if (depth == 0) return;
      arguments = std::max(arguments, 1) + (depth == 1 && each == ',' ? 1 : 0);
    }
  }
  if (depth != 0 || text.ends_with('&')) return;
  statement.subroutine = call[1];
  statement.arguments = arguments;
}

}  // namespace

int first_line_of_statement(SourceFiles& sources, const SourceFrame& frame) {
  const std::vector<std::string>& lines = sources.lines_of(frame.file);
  if (frame.line < 1 || frame.line > std::ssize(lines)) return frame.line;
  return static_cast<int>(Statements(lines, extension_of(frame.file)).start_of(frame.line - 1)) + 1;
}

notice::FortranStatement fortran_statement_at(SourceFiles& sources, const SourceFrame& frame) {
  const std::vector<std::string>& lines = sources.lines_of(frame.file);
  if (frame.line < 1 || frame.line > std::ssize(lines)) return {};
  const std::string text = Statements(lines, extension_of(frame.file)).around(frame.line - 1);
  notice::FortranStatement statement{names_in(text)};
  if (!has_macros(frame.file, lines)) read_call(text, statement);
  return statement;
}

}  // namespace strictmpi::monitor
