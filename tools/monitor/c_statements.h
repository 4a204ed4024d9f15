// Reads from C and C++ source which variables a call's arguments come from. The reader works on tokens and knows no
// macros or types, so it can miss a variable. Whatever it cannot follow, such as a cast or a function's result, is left
// out.
#pragma once

#include <optional>

#include "monitor/c_tokens.h"

namespace strictmpi::monitor {

// A variable whose address, or whose value if it is a pointer, an expression passes on.
struct Operand {
  std::string_view name;
  // True if no member access follows the name.
  bool is_whole;
};

// Returns the tokens of the lines from `first` to `last`, inclusive.
CTokens tokens_of_lines(CTokens file, int first, int last);
// Returns the tokens of the line, and of the following lines until its parentheses are closed.
CTokens c_statement_at(CTokens file, int line);

// Whether the name occurs after the statement's first parenthesis, and is evaluated there.
bool is_in_arguments(CTokens statement, std::string_view name);
// Returns the operands of the statement's MPI calls, or of the whole statement if it has no MPI call.
std::vector<Operand> operands_of_calls(CTokens statement);
std::vector<Operand> operands_assigned_to(CTokens code, std::string_view pointer);
// Returns the operands of calls of MPI_Get_address, whose results a datatype can hold.
std::vector<Operand> operands_of_address_calls(CTokens code);
// Whether the code contains `new (&name)`.
bool has_placement_new_at(CTokens code, std::string_view name);

// Whether the code casts the named memory to a typed pointer, or constructs another object in it.
bool is_reinterpreted_in(CTokens code, std::string_view name);

bool is_initialized_in(CTokens declaration, std::string_view name);

struct Cast {
  CTokens type;
  // For a cast in C's style, the rest of the expression.
  CTokens operand;
  std::size_t length;
  bool binds_before_addition;
};

// Returns the cast that the code begins with, if that is a named cast or one to a pointer.
std::optional<Cast> cast_at(CTokens code);
// A pointer to void or to characters says nothing of the type of what it points to.
bool is_typed_pointer(CTokens type);

// Returns the tokens from `first_line` to the end of the function body that contains `line`.
CTokens function_around(CTokens file, int first_line, int line);
// Returns the code up to the brace that closes the block in which it begins.
CTokens rest_of_block(CTokens code);

}  // namespace strictmpi::monitor
