#include "monitor/c_statements.h"

#include <algorithm>
#include <limits>
#include <optional>

#include "monitor/brackets.h"

namespace strictmpi::monitor {
namespace {

std::size_t after_subscripts(CTokens tokens, std::size_t index) {
  while (text_at(tokens, index) == "[") index = closing_bracket(tokens, index) + 1;
  return index;
}

bool is_member_access(std::string_view text) {
  return text == "." || text == "->";
}

bool is_unevaluating(std::string_view text) {
  return is_one_of(text, {"sizeof", "decltype", "typeof", "__typeof__", "alignof"});
}

// Which function calls have their arguments searched: all, or only those that return an argument's address.
enum class Calls { kAll, kThoseThatPassOn };

class OperandFinder {
 public:
  explicit OperandFinder(Calls calls) : calls_(calls) {}

  void search(CTokens tokens) {
    for (std::size_t index = 0; index < tokens.size();) index = read_from(tokens, index);
  }

  std::vector<Operand> operands;

 private:
  // Returns the index of the next token to read.
  std::size_t read_from(CTokens tokens, std::size_t index) {
    const std::string_view text = tokens[index].text;
    const std::string_view next = text_at(tokens, index + 1);
    if (text == "[") return closing_bracket(tokens, index) + 1;
    if (text == "(" && is_typed_pointer(inside_brackets(tokens, index))) return end_of_expression(tokens, index);
    if (!tokens[index].is_name() || next == "::") return index + 1;
    if (is_unevaluating(text)) return next == "(" ? closing_bracket(tokens, index + 1) + 1 : index + 2;
    if (text.ends_with("_cast") && next == "<") return after_cast(tokens, index + 2);
    if (next == "(") {
      const bool is_followed = calls_ == Calls::kAll || is_one_of(text, {"data", "begin", "addressof"});
      return is_followed ? index + 2 : closing_bracket(tokens, index + 1) + 1;
    }
    if (!is_member_access(text_at(tokens, index - 1)))
      operands.push_back({text, !is_member_access(text_at(tokens, after_subscripts(tokens, index + 1)))});
    return index + 1;
  }

  static std::size_t after_cast(CTokens tokens, std::size_t type) {
    std::size_t open = type;
    while (open < tokens.size() && tokens[open].text != "(") ++open;
    if (open == type || is_typed_pointer(tokens.subspan(type, open - type - 1)))
      return closing_bracket(tokens, open) + 1;
    return open + 1;
  }

  const Calls calls_;
};

// Returns nullopt if the code calls no wanted function.
std::optional<std::vector<Operand>> operands_of(CTokens code, bool (*is_wanted)(std::string_view function)) {
  OperandFinder finder(Calls::kThoseThatPassOn);
  bool is_found = false;
  for (std::size_t index = 0; index < code.size(); ++index) {
    if (text_at(code, index + 1) != "(" || !is_wanted(code[index].text)) continue;
    is_found = true;
    finder.search(inside_brackets(code, index + 1));
  }
  return is_found ? std::optional(std::move(finder.operands)) : std::nullopt;
}

bool is_mpi_function(std::string_view name) {
  // MPI_CHECK and the like are the program's macros.
  const bool has_small_letters = name.find_first_of("abcdefghijklmnopqrstuvwxyz") != std::string_view::npos;
  return (name.starts_with("MPI_") || name.starts_with("PMPI_")) && has_small_letters;
}

}  // namespace

bool is_typed_pointer(CTokens type) {
  auto is_untyped = [](const CToken& each) { return is_one_of(each.text, {"void", "char", "byte", "uint8_t"}); };
  return !type.empty() && is_one_of(type.back().text, {"*", "&"}) && std::ranges::none_of(type, is_untyped);
}

CTokens tokens_of_lines(CTokens file, int first, int last) {
  const auto begin = std::ranges::lower_bound(file, first, {}, &CToken::line);
  return {begin, std::ranges::upper_bound(begin, file.end(), last, {}, &CToken::line)};
}

CTokens c_statement_at(CTokens file, int line) {
  constexpr int kLongestStatement = 32;
  const CTokens rest = tokens_of_lines(file, line, line + kLongestStatement);
  std::size_t length = 0;
  for (int depth = 0; length < rest.size() && (rest[length].line == line || depth > 0); ++length) {
    if (rest[length].text == "(") ++depth;
    if (rest[length].text == ")" && depth > 0) --depth;
  }
  return rest.first(length);
}

bool is_in_arguments(CTokens statement, std::string_view name) {
  std::size_t index = std::ranges::find(statement, "(", &CToken::text) - statement.begin();
  for (; index < statement.size(); ++index) {
    const std::string_view next = text_at(statement, index + 1);
    if (is_unevaluating(statement[index].text)) {
      index = next == "(" ? closing_bracket(statement, index + 1) : index + 1;
    } else if (statement[index].text == name && !is_member_access(statement[index - 1].text) && next != "=") {
      return true;
    }
  }
  return false;
}

std::vector<Operand> operands_of_calls(CTokens statement) {
  if (std::optional<std::vector<Operand>> operands = operands_of(statement, is_mpi_function)) return *operands;
  OperandFinder finder(Calls::kAll);
  finder.search(statement);
  return finder.operands;
}

std::vector<Operand> operands_assigned_to(CTokens code, std::string_view pointer) {
  OperandFinder finder(Calls::kThoseThatPassOn);
  for (std::size_t index = 0; index < code.size(); ++index) {
    if (code[index].text != pointer || text_at(code, index + 1) != "=") continue;
    if (is_member_access(text_at(code, index - 1))) continue;
    const std::size_t value = index + 2;
    finder.search(code.subspan(value, end_of_expression(code, value) - value));
  }
  return finder.operands;
}

std::vector<Operand> operands_of_address_calls(CTokens code) {
  auto takes_address = [](std::string_view name) { return name == "MPI_Get_address" || name == "MPI_Address"; };
  return operands_of(code, takes_address).value_or(std::vector<Operand>());
}

bool has_placement_new_at(CTokens code, std::string_view name) {
  for (std::size_t index = 0; index < code.size(); ++index) {
    if (code[index].text != "new" || text_at(code, index + 1) != "(") continue;
    const CTokens place = inside_brackets(code, index + 1);
    if (text_at(place, place.size() - 2) == "&" && place.back().text == name) return true;
  }
  return false;
}

bool is_reinterpreted_in(CTokens code, std::string_view name) {
  auto mentions = [&](CTokens tokens) {
    OperandFinder finder(Calls::kThoseThatPassOn);
    finder.search(tokens);
    const bool is_member = !tokens.empty() && std::ranges::count(tokens.subspan(1), name, &CToken::text) > 0 &&
                           std::ranges::count(tokens, "[", &CToken::text) == 0;
    return is_member || std::ranges::count(finder.operands, name, &Operand::name) > 0;
  };
  for (std::size_t index = 0; index + 1 < code.size(); ++index) {
    const CTokens rest = code.subspan(index);
    if (rest[0].text == "new" && rest[1].text == "(" && mentions(inside_brackets(rest, 1))) return true;
    if (rest[0].text != "(" && !rest[0].text.ends_with("_cast")) continue;
    const std::optional<Cast> cast = cast_at(rest);
    if (cast && is_typed_pointer(cast->type) && mentions(cast->operand)) return true;
  }
  return false;
}

std::optional<Cast> cast_at(CTokens code) {
  if (text_at(code, 0) == "(") {
    const std::size_t close = closing_bracket(code, 0);
    if (close == code.size() || text_at(code, close - 1) != "*") return std::nullopt;
    const std::size_t end = end_of_expression(code, close + 1);
    return Cast{inside_brackets(code, 0), code.subspan(close + 1, end - close - 1), end, true};
  }
  const std::size_t open = std::ranges::find(code, "(", &CToken::text) - code.begin();
  if (!text_at(code, 0).ends_with("_cast") || open < 3 || open == code.size()) return std::nullopt;
  return Cast{code.subspan(2, open - 3), inside_brackets(code, open), closing_bracket(code, open) + 1, false};
}

CTokens function_around(CTokens file, int first_line, int line) {
  const CTokens rest = tokens_of_lines(file, first_line, std::numeric_limits<int>::max());
  for (std::size_t index = 0; index < rest.size() && rest[index].line <= line; ++index) {
    if (rest[index].text != "{") continue;
    index = closing_bracket(rest, index);
    if (index == rest.size() || rest[index].line >= line) return rest.first(index);
  }
  return tokens_of_lines(file, first_line, line);
}

CTokens rest_of_block(CTokens code) {
  std::size_t length = 0;
  for (int depth = 0; length < code.size(); ++length) {
    if (code[length].text == "{") ++depth;
    if (code[length].text == "}" && --depth < 0) return code.first(length + 1);
  }
  return code;
}

bool is_initialized_in(CTokens declaration, std::string_view name) {
  const std::size_t index = std::ranges::find(declaration, name, &CToken::text) - declaration.begin();
  return is_one_of(text_at(declaration, after_subscripts(declaration, index + 1)), {"=", "{", "("});
}

}  // namespace strictmpi::monitor
