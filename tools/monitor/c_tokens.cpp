#include "monitor/c_tokens.h"

#include <absl/strings/ascii.h>

#include <algorithm>

namespace strictmpi::monitor {
namespace {

bool is_word_character(char each) {
  return absl::ascii_isalnum(each) || each == '_' || !absl::ascii_isascii(each);
}

std::size_t length_of_literal(std::string_view text) {
  std::size_t length = 1;
  while (length < text.size() && text[length] != text[0]) length += text[length] == '\\' ? 2 : 1;
  return std::min(length + 1, text.size());
}

std::size_t length_of_token(std::string_view text) {
  if (text.starts_with("->") || text.starts_with("::") || text.starts_with("==")) return 2;
  if (!is_word_character(text[0])) return 1;
  // A number can have apostrophes between its digits.
  auto continues = [&](char each) { return is_word_character(each) || (each == '\'' && absl::ascii_isdigit(text[0])); };
  return std::ranges::find_if_not(text, continues) - text.begin();
}

class CTokenizer {
 public:
  void add_line(std::string_view text, int line) {
    const std::size_t first = text.find_first_not_of(" \t");
    const bool is_directive = is_in_directive_ || (!is_in_comment_ && first < text.size() && text[first] == '#');
    is_in_directive_ = is_directive && text.ends_with('\\');
    while (!text.empty() && (is_in_comment_ || !text.starts_with("//"))) {
      std::size_t length = skip(text);
      if (length == 0) {
        length = length_of_token(text);
        if (!is_directive) tokens.push_back({text.substr(0, length), line});
      }
      text.remove_prefix(length);
    }
  }

  std::vector<CToken> tokens;

 private:
  // Returns the number of characters at the start of the text that belong to no token.
  std::size_t skip(std::string_view text) {
    if (text.starts_with(is_in_comment_ ? "*/" : "/*")) {
      is_in_comment_ = !is_in_comment_;
      return 2;
    }
    if (is_in_comment_ || absl::ascii_isspace(text[0])) return 1;
    return text[0] == '"' || text[0] == '\'' ? length_of_literal(text) : 0;
  }

  bool is_in_comment_ = false;
  bool is_in_directive_ = false;
};

}  // namespace

bool CToken::is_name() const {
  return is_word_character(text[0]) && !absl::ascii_isdigit(text[0]);
}

std::vector<CToken> tokenize_c(const std::vector<std::string>& lines) {
  CTokenizer tokenizer;
  int number = 0;
  for (const std::string& line : lines) tokenizer.add_line(line, ++number);
  return std::move(tokenizer.tokens);
}

}  // namespace strictmpi::monitor
