// A minimal tokenizer for C and C++ source, which also serves for a statement of Fortran. Macros are not expanded.
#pragma once

#include <span>
#include <string>
#include <string_view>
#include <vector>

namespace strictmpi::monitor {

// A word, "->", "::", "==" or one other character of a C or C++ file.
struct CToken {
  bool is_name() const;

  std::string_view text;
  int line;
};

using CTokens = std::span<const CToken>;

// Leaves out comments, string and character literals, and preprocessor directives. The tokens point into `lines`.
std::vector<CToken> tokenize_c(const std::vector<std::string>& lines);

}  // namespace strictmpi::monitor
