#include "monitor/debug_info/vector_bounds.h"

#include "monitor/brackets.h"
#include "monitor/c_statements.h"
#include "monitor/debug_info/c_expressions.h"
#include "monitor/debug_info/merged_code.h"

namespace strictmpi::monitor {
namespace {

bool may_change_a_size(std::string_view function) {
  return !function.starts_with("MPI_") &&
         !is_one_of(function, {"if", "for", "while", "sizeof", "size", "capacity", "empty", "data"});
}

enum class LastChange { kNone, kReserve, kOther };

// Returns the last thing in the code that can have changed the vector. Lines without instructions do not count.
LastChange last_change_of(const CObject& element, CTokens code, const CallingFunction& function) {
  const std::string vector = string_attribute(element.declaration, DW_AT_name);
  const std::set<SourceLine> lines = function.module.lines_of(function.site);
  LastChange last = LastChange::kNone;
  // The function's own name and parameters come before its body.
  for (std::size_t index = find_outside_brackets(code, {"{"}); index < code.size(); ++index) {
    const CToken& token = code[index];
    if (!token.is_name() || !lines.contains({function.frame.file, token.line})) continue;
    const bool has_subscript = text_at(code, index + 1) == "[";
    const std::size_t next = has_subscript ? closing_bracket(code, index + 1) + 1 : index + 1;
    if (token.text == vector && text_at(code, next + 1) == "reserve") {
      last = LastChange::kReserve;
      index = end_of_expression(code, index);
    } else if (token.text == vector) {
      const bool is_plain_element = has_subscript && !element.is_in_inner_vector;
      if (text_at(code, next) != "." && !is_plain_element) last = LastChange::kOther;
    } else if (text_at(code, index + 1) == "(" && may_change_a_size(token.text)) {
      last = LastChange::kOther;
    }
  }
  return last;
}

// Whether the vector is declared in the code with no elements, and from there on is only reserved and looked at.
bool is_plainly_empty(const CObject& element, CTokens code, const CallingFunction& function) {
  const CTokens scope = tokens_in_scope_of(element.variable, function);
  const bool is_local = element.vector == PointerPath{0} && element.declaration.addr == element.variable.addr &&
                        !element.is_in_inner_vector && is_among(element.variable, function.variables);
  if (!is_local || text_at(scope, 1) != ";" || code.empty() || scope.data() < code.data() ||
      scope.data() > &code.back())
    return false;
  const CTokens statement = tokens_of_lines(code, scope[0].line, scope[0].line);
  if (std::ranges::count(statement, "static", &CToken::text) > 0) return false;
  const CTokens rest(scope.data() + 1, &code.back() + 1);
  for (std::size_t index = 0; index < rest.size(); ++index) {
    // A loop or a label can be reached again after a change.
    if (is_one_of(rest[index].text, {"for", "while", "do", ":"})) return false;
    if (rest[index].text != scope[0].text) continue;
    if (text_at(rest, index + 1) != "." ||
        !is_one_of(text_at(rest, index + 2), {"reserve", "data", "size", "capacity"}))
      return false;
  }
  return !function.sources.macros_of(function.frame.file).any_mentions(scope[0].text);
}

std::optional<protocol::Computation> word_at(const CObject& element, Count offset, const FrameSlots& slots) {
  PointerPath path = element.vector.value();
  path.back() += offset;
  std::optional<protocol::Computation> word = slots.word_in(element.variable, path.front());
  if (word) word->loads.insert(word->loads.end(), path.begin() + 1, path.end());
  return word;
}

}  // namespace

void trace_vector(const CObject& element, CTokens earlier_code, const CallingFunction& function,
                  protocol::Source& source) {
  // Both C++ libraries begin a vector with these two pointers.
  const auto begin = word_at(element, 0, function.slots);
  const auto end = word_at(element, sizeof(void*), function.slots);
  const bool is_passed = tag_of(element.variable) == DW_TAG_formal_parameter && element.vector->size() > 1;
  // An optimizer neither stores nor describes a size that nothing will read, unless the vector is another frame's.
  const bool has_true_size = !function.is_optimized || (is_passed && !function.is_inlined) ||
                             last_change_of(element, earlier_code, function) == LastChange::kReserve;
  if (begin && end && has_true_size) {
    source.vector = {function.describe(element.declaration), *begin, *end, element.is_in_inner_vector};
    return;
  }
  if (is_plainly_empty(element, earlier_code, function)) {
    source.vector = {.vector = function.describe(element.declaration), .begin = {}, .end = {}, .is_empty = true};
    return;
  }
  const bool is_whole_reference = element.vector == PointerPath{0, 0} && !element.is_in_inner_vector &&
                                  element.declaration.addr == element.variable.addr;
  if (!is_whole_reference || last_change_of(element, earlier_code, function) != LastChange::kNone) return;
  source.parameter = function.question_about(element.variable);
  if (source.parameter) source.parameter->is_vector = true;
}

}  // namespace strictmpi::monitor
