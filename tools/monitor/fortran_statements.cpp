#include "monitor/fortran_statements.h"

#include <absl/strings/ascii.h>
#include <absl/strings/match.h>
#include <absl/strings/str_cat.h>
#include <absl/strings/str_split.h>

#include <filesystem>
#include <map>
#include <set>

#include "reports/source_text.h"

namespace strictmpi::monitor {
namespace {

using reports::extension_of;

constexpr std::size_t kContinuationColumn = 5;
constexpr std::string_view kInquiries[] = {"size", "sizeof", "shape", "lbound", "ubound", "kind", "storage_size"};
constexpr std::string_view kTypeKeywords[] = {"integer", "real", "double", "complex", "logical", "character", "type"};

class Statements {
 public:
  Statements(const std::vector<std::string>& lines, const std::string& extension)
      : lines_(lines), is_fixed_form_(extension == ".f" || extension == ".for" || extension == ".ftn") {}

  std::size_t start_of(std::size_t line) const {
    while (continues_previous_line(line)) --line;
    return line;
  }

  std::string around(std::size_t line) const {
    line = start_of(line);
    std::string text = code_of(line);
    while (++line < lines_.size() && continues_previous_line(line)) text += " " + code_of(line);
    return absl::AsciiStrToLower(text);
  }

 private:
  std::string code_of(std::size_t line) const {
    std::string code(absl::StripTrailingAsciiWhitespace(lines_[line].substr(0, lines_[line].find('!'))));
    return is_fixed_form_ && !code.starts_with('\t') ? code.erase(0, kContinuationColumn + 1) : code;
  }

  bool continues_previous_line(std::size_t line) const {
    if (line == 0) return false;
    if (is_fixed_form_)
      return lines_[line].find_first_not_of(' ') == kContinuationColumn && lines_[line][kContinuationColumn] != '!';
    // Comments can stand between the lines of a statement.
    while (line > 1 && code_of(line - 1).empty()) --line;
    return code_of(line - 1).ends_with('&');
  }

  const std::vector<std::string>& lines_;
  const bool is_fixed_form_;
};

// Returns the names in the text, except those of components and of variables that are only passed to an inquiry
// function.
std::vector<std::string> names_in(const std::string& text) {
  std::vector<std::string> names;
  std::string word;
  bool is_in_inquiry = false;
  for (const char each : text + " ") {
    if (absl::ascii_isalnum(each) || each == '_') {
      word += each;
      continue;
    }
    if (absl::ascii_isalpha(word[0]) && !std::exchange(is_in_inquiry, false)) names.push_back(word);
    if (each == '(' && std::ranges::count(kInquiries, word) > 0) is_in_inquiry = true;
    word = each == '%' ? "%" : "";
  }
  return names;
}

// A line can have several statements. If some of them call MPI, the names in the others do not belong to the call.
std::string without_other_statements(const std::string& text) {
  std::string calls;
  for (const absl::string_view part : absl::StrSplit(text, ';')) {
    if (absl::StrContains(part, "mpi_")) absl::StrAppend(&calls, part, ";");
  }
  return calls.empty() ? text : calls;
}

bool is_directive(const std::string& line) {
  return line.starts_with('#');
}

struct FileNames {
  bool is_preprocessed = false;
  std::set<std::string> declared = {};
  std::set<std::string> macros = {};
  std::set<std::string> overlaid = {};
};

FileNames read_names(const std::string& path, const std::vector<std::string>& lines) {
  FileNames file{std::filesystem::path(path).extension() != extension_of(path) ||
                 std::ranges::any_of(lines, is_directive)};
  const Statements statements(lines, extension_of(path));
  for (std::size_t line = 0; line < lines.size(); ++line) {
    if (is_directive(lines[line])) {
      const std::vector<std::string> names = names_in(absl::AsciiStrToLower(lines[line]));
      if (names.size() > 1 && names[0] == "define") file.macros.insert(names[1]);
    } else if (statements.start_of(line) == line) {
      const std::vector<std::string> names = names_in(statements.around(line));
      if (!names.empty() && std::ranges::count(kTypeKeywords, names[0]) > 0)
        file.declared.insert(names.begin(), names.end());
      if (!names.empty() && (names[0] == "equivalence" || names[0] == "common" || names[0] == "pointer"))
        file.overlaid.insert(names.begin(), names.end());
    }
  }
  return file;
}

const FileNames& names_of_file(const std::string& path, const std::vector<std::string>& lines) {
  static std::map<std::string, FileNames> files;
  if (!files.contains(path)) files[path] = read_names(path, lines);
  return files.at(path);
}

// In a preprocessed file, a macro could stand for several arguments. It can be defined in another file or by a flag, so
// a name counts as no macro only if it is MPI's own or declared here, and is not defined here.
bool may_have_macro(const protocol::FortranStatement& statement, const std::string& path,
                    const std::vector<std::string>& lines) {
  const FileNames& file = names_of_file(path, lines);
  auto may_be_macro = [&](const std::string& name) {
    return file.macros.contains(name) || !(name.starts_with("mpi_") || file.declared.contains(name));
  };
  const auto call = std::ranges::find(statement.names, "call");
  return file.is_preprocessed && call != statement.names.end() &&
         std::any_of(call + 1, statement.names.end(), may_be_macro);
}

// Fills in the subroutine and its number of arguments. Gives up on anything that could be misread, such as a string, a
// second statement or a part of one.
void read_call(const std::string& text, protocol::FortranStatement& statement) {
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

std::string fortran_text_at(SourceFiles& sources, const SourceFrame& frame) {
  const std::vector<std::string>& lines = sources.lines_of(frame.file);
  if (frame.line < 1 || frame.line > std::ssize(lines)) return "";
  std::string text = Statements(lines, extension_of(frame.file)).around(frame.line - 1);
  std::ranges::replace(text, '&', ' ');
  return text;
}

bool shares_storage(SourceFiles& sources, const std::string& file, const std::string& name) {
  return names_of_file(file, sources.lines_of(file)).overlaid.contains(name);
}

protocol::FortranStatement fortran_statement_at(SourceFiles& sources, const SourceFrame& frame) {
  const std::vector<std::string>& lines = sources.lines_of(frame.file);
  if (frame.line < 1 || frame.line > std::ssize(lines)) return {};
  const std::string text = Statements(lines, extension_of(frame.file)).around(frame.line - 1);
  protocol::FortranStatement statement{names_in(without_other_statements(text))};
  if (!may_have_macro(statement, frame.file, lines)) read_call(text, statement);
  return statement;
}

}  // namespace strictmpi::monitor
