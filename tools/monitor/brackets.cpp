#include "monitor/brackets.h"

#include <algorithm>

namespace strictmpi::monitor {

bool is_one_of(std::string_view text, std::initializer_list<std::string_view> words) {
  return std::ranges::count(words, text) > 0;
}

std::string_view text_at(CTokens tokens, std::size_t index) {
  return index < tokens.size() ? tokens[index].text : std::string_view();
}

int change_in_depth(std::string_view text) {
  if (is_one_of(text, {"(", "[", "{"})) return 1;
  return is_one_of(text, {")", "]", "}"}) ? -1 : 0;
}

std::size_t closing_bracket(CTokens tokens, std::size_t open) {
  std::size_t index = open;
  for (int depth = 0; index < tokens.size(); ++index) {
    depth += change_in_depth(tokens[index].text);
    if (depth == 0) break;
  }
  return index;
}

CTokens inside_brackets(CTokens tokens, std::size_t open) {
  return tokens.subspan(open + 1, closing_bracket(tokens, open) - open - 1);
}

std::size_t end_of_expression(CTokens tokens, std::size_t index) {
  for (; index < tokens.size() && !is_one_of(tokens[index].text, {",", ";", ")", "]", "}"}); ++index) {
    if (change_in_depth(tokens[index].text) > 0) index = closing_bracket(tokens, index);
  }
  return std::min(index, tokens.size());
}

std::string joined_text(CTokens tokens) {
  std::string text;
  for (const CToken& token : tokens) text += token.text;
  return text;
}

std::set<std::string> words_of(CTokens tokens) {
  std::set<std::string> words;
  for (const CToken& token : tokens) words.emplace(token.text);
  return words;
}

std::size_t find_outside_brackets(CTokens tokens, std::initializer_list<std::string_view> words) {
  std::size_t index = 0;
  for (; index < tokens.size() && !is_one_of(tokens[index].text, words); ++index) {
    if (change_in_depth(tokens[index].text) > 0) index = closing_bracket(tokens, index);
  }
  return std::min(index, tokens.size());
}

std::vector<std::vector<CTokens>> calls_of(CTokens code, std::string_view function) {
  std::vector<std::vector<CTokens>> calls;
  for (std::size_t index = 0; index < code.size(); ++index) {
    if (code[index].text != function || !is_one_of(text_at(code, index + 1), {"(", "<"})) continue;
    const std::size_t open = std::ranges::find(code.subspan(index), "(", &CToken::text) - code.begin();
    if (closing_bracket(code, open) >= code.size()) continue;
    std::vector<CTokens>& arguments = calls.emplace_back();
    CTokens rest = inside_brackets(code, open);
    for (std::size_t comma = 0; (comma = find_outside_brackets(rest, {","})) < rest.size();
         rest = rest.subspan(comma + 1))
      arguments.push_back(rest.first(comma));
    arguments.push_back(rest);
  }
  return calls;
}

}  // namespace strictmpi::monitor
