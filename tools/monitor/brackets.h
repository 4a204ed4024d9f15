// Finds brackets, arguments and calls among the tokens of C, C++ or Fortran source.
#pragma once

#include <initializer_list>
#include <set>

#include "monitor/c_tokens.h"

namespace strictmpi::monitor {

bool is_one_of(std::string_view text, std::initializer_list<std::string_view> words);
// Returns an empty text for an index that is out of range.
std::string_view text_at(CTokens tokens, std::size_t index);
std::string joined_text(CTokens tokens);
std::set<std::string> words_of(CTokens tokens);

// Returns 1 for an opening bracket, -1 for a closing one, and otherwise 0.
int change_in_depth(std::string_view text);
// Returns the index of the bracket that closes the one at `open`, or the number of tokens if there is none.
std::size_t closing_bracket(CTokens tokens, std::size_t open);
CTokens inside_brackets(CTokens tokens, std::size_t open);
// Returns the index of the comma, semicolon or bracket that ends the expression in which `index` lies.
std::size_t end_of_expression(CTokens tokens, std::size_t index);
// Returns the index of the first of these words that is in no bracket, or the number of tokens.
std::size_t find_outside_brackets(CTokens tokens, std::initializer_list<std::string_view> words);

// Returns the arguments of each call of the function. A call can have template arguments.
std::vector<std::vector<CTokens>> calls_of(CTokens code, std::string_view function);

}  // namespace strictmpi::monitor
