#include "monitor/debug_info/c_arguments.h"

#include <absl/strings/ascii.h>

#include "monitor/brackets.h"
#include "monitor/c_statements.h"
#include "monitor/debug_info/c_expressions.h"
#include "monitor/debug_info/declarations.h"
#include "monitor/debug_info/merged_code.h"
#include "monitor/debug_info/vector_bounds.h"

namespace strictmpi::monitor {
namespace {

using protocol::Source;
using Sources = std::vector<Source>;

constexpr int kMostPointersFollowed = 16;

void append(Sources& all, Sources more) {
  std::ranges::move(more, std::back_inserter(all));
}

bool is_character(Dwarf_Die type) {
  return bytes_of(type) == 1 && !is_class(type);
}

// Returns the index of the first + or - that is an operator between two operands, or the number of tokens.
std::size_t find_addition(CTokens tokens) {
  const std::size_t index = find_outside_brackets(tokens, {"+", "-"});
  return index == 0 ? tokens.size() : index;
}

class CArgumentTracer {
 public:
  CArgumentTracer(const CallingFunction& function, const std::string& callee)
      : function_(function), callee_(callee), macros_(function.sources.macros_of(function.frame.file)) {
    const CTokens file = function.sources.c_tokens_of(function.frame.file);
    const bool has_line =
        has_attribute(function.die, DW_AT_decl_line) && declaring_file(function.die) == function.frame.file;
    const auto first_line = has_line ? static_cast<int>(number_attribute(function.die, DW_AT_decl_line).value()) : 1;
    body_ = function_around(file, first_line, function.frame.line);
  }

  // `has_view` says that the value is assigned to a typed pointer, which is nearer to the call than any cast here.
  Sources trace(CTokens value, bool has_view) {
    while (text_at(value, 0) == "(" && closing_bracket(value, 0) + 1 == value.size()) value = inside_brackets(value, 0);
    if (value.size() == 1 && is_one_of(value[0].text, {"MPI_IN_PLACE", "NULL", "nullptr", "0"})) return {};
    if (const std::size_t question = find_outside_brackets(value, {"?"}); question < value.size()) {
      const CTokens choices = value.subspan(question + 1);
      const std::size_t colon = find_outside_brackets(choices, {":", "?"});
      if (text_at(choices, colon) != ":") return {Source()};
      Sources sources = trace(choices.first(colon), has_view);
      append(sources, trace(choices.subspan(colon + 1), has_view));
      return sources;
    }
    if (const std::optional<Cast> cast = cast_at(value))
      return trace_cast(*cast, cast->length == value.size(), has_view);
    return trace_sum(value, has_view);
  }

  Sources trace_reference_to_vector(CTokens value) const {
    const std::optional<CObject> vector = object_of(value, function_);
    const std::optional<CObject> element = vector ? result_of(*vector, "data") : std::nullopt;
    Source source;
    if (element && element->vector) trace_vector(*element, code_before_call(), function_, source);
    return {source};
  }

 private:
  Sources trace_cast(const Cast& cast, bool is_whole_value, bool has_view) {
    const bool is_typed = is_typed_pointer(cast.type);
    if (is_typed && !has_view) return {{.views = {}, .is_reinterpreted = true}};
    const bool counts_bytes = cast.binds_before_addition && find_addition(cast.operand) < cast.operand.size();
    if (!is_whole_value || counts_bytes) return {Source()};
    Sources sources = trace(cast.operand, has_view);
    if (!is_typed) return sources;
    for (Source& source : sources) {
      std::erase_if(source.views, [](const protocol::View& view) { return !view.is_evidence; });
      for (protocol::View& view : source.views) view.is_evidence = false;
      source = {.views = std::move(source.views), .is_reinterpreted = false, .parameter = std::move(source.parameter)};
    }
    return sources;
  }

  Sources trace_sum(CTokens value, bool has_view) {
    const std::size_t plus = find_addition(value);
    const std::optional<CObject> pointer = object_of(value.first(plus), function_);
    if (!pointer) return {Source()};
    if (is_void_pointer(*pointer)) {
      const bool is_variable = value.size() == 1 && pointer->is_in_variable;
      return is_variable ? trace_variable(pointer->variable, has_view) : Sources{Source()};
    }
    const std::optional<CObject> pointee =
        is_class(pointer->type) && !pointer->is_address ? std::nullopt : dereference(*pointer, "operator*");
    if (!pointee || (plus < value.size() && !pointee->is_element)) return {Source()};
    const CObject object = first_element_of(*pointee);
    // What follows a header is of another type.
    const std::string text = joined_text(value);
    const bool is_past_first = text.ends_with("+1") || text.ends_with("[1]") ||
                               joined_text(body_).find(";++" + text + ";") != std::string::npos;
    if (is_class(object.type) && !object.is_declared && is_past_first) return {Source()};
    return trace_object(object);
  }

  CTokens code_before_call() const {
    const CTokens line = tokens_of_lines(body_, function_.frame.line, function_.frame.line);
    const auto call = std::ranges::find(line, callee_, &CToken::text);
    return call == line.end() ? body_ : CTokens(body_.data(), &*call);
  }

  Sources trace_object(const CObject& object) {
    const std::string name = string_attribute(object.declaration, DW_AT_name);
    const bool is_typed = !is_character(object.type) && bytes_of(object.type) > 0;
    const bool is_followed = object.is_pointee_of_variable && is_typed;
    Sources sources = is_followed ? trace_variable(object.variable, true) : Sources{Source()};
    if (!is_followed) {
      if (object.is_in_variable) add_local(object.variable, sources[0]);
      if (object.vector) trace_vector(object, code_before_call(), function_, sources[0]);
    }
    if (!is_typed) return sources;

    const bool may_be_others = is_followed && tag_of(object.variable) == DW_TAG_formal_parameter &&
                               function_.is_optimized && may_be_folded_with_other_pointers(function_.die);
    const protocol::View view{function_.describe(object.declaration, object.text, object.type), object.is_element,
                              object.is_declared, !may_be_others && !is_reinterpreted_in(body_, name)};
    for (Source& source : sources) source.views.insert(source.views.begin(), view);
    return sources;
  }

  // Follows a pointer variable to all that the function assigns to it, and a parameter also to the caller.
  Sources trace_variable(Dwarf_Die variable, bool has_view) {
    const std::string name = string_attribute(variable, DW_AT_name);
    if (!is_among(variable, function_.variables) || --pointers_left_ < 0 || std::ranges::count(followed_, name) > 0)
      return {Source()};
    followed_.push_back(name);
    Sources sources;
    if (auto question = function_.question_about(variable))
      sources.push_back({.views = {}, .parameter = std::move(question)});
    if (macros_.any_mentions(name)) sources.emplace_back();
    for (std::size_t index = 0; index < body_.size(); ++index) {
      const std::string_view before = text_at(body_, index - 1);
      if (body_[index].text != name || is_one_of(before, {".", "->"})) continue;
      const std::string_view next = text_at(body_, index + 1);
      const bool is_advanced = !has_view && (is_one_of(next, {"+", "-"}) || is_one_of(before, {"+", "-"}));
      const bool has_address_taken = before == "&" && !is_one_of(next, {"[", "->"});
      if (is_advanced || has_address_taken || (!has_view && may_be_set_by_call(index))) sources.emplace_back();
      const bool stores_through = before == "*" && is_one_of(text_at(body_, index - 2), {";", "{", "}", ")"});
      if (next != "=" || stores_through) continue;
      append(sources, trace(body_.subspan(index + 2, end_of_expression(body_, index + 2) - index - 2), has_view));
    }
    followed_.pop_back();
    return sources.empty() ? Sources{Source()} : sources;
  }

  // A macro, or a function that takes a reference, can assign to a variable that is a whole argument.
  bool may_be_set_by_call(std::size_t variable) const {
    if (!is_one_of(text_at(body_, variable - 1), {"(", ","}) || !is_one_of(text_at(body_, variable + 1), {")", ","}))
      return false;
    std::size_t open = variable;
    for (int depth = 0; open > 0 && depth <= 0;) depth += change_in_depth(body_[--open].text);
    const std::string_view function = text_at(body_, open - 1);
    return function != callee_ && !function.starts_with("MPI_") && !function.starts_with("mem") &&
           !is_one_of(function, {"if", "free", "assert"});
  }

  // Returns nullopt if a macro of another file may hide a call. Such macros are known only by their capitals.
  std::optional<std::set<std::string>> words_behind(CTokens tokens) const {
    std::set<std::string> words = words_of(tokens);
    for (std::size_t index = 0; index < tokens.size(); ++index) {
      const std::string_view word = tokens[index].text;
      const bool has_only_capitals = tokens[index].is_name() && std::ranges::none_of(word, absl::ascii_islower);
      const bool wraps_call = text_at(tokens, index + 2).starts_with("MPI_");
      if (has_only_capitals && text_at(tokens, index + 1) == "(" && !wraps_call && !macros_.defines(word))
        return std::nullopt;
      words.merge(macros_.words_of(word));
    }
    return words;
  }

  void add_local(Dwarf_Die variable, Source& source) const {
    if (has_placement_new_at(body_, string_attribute(variable, DW_AT_name))) return;
    source.local = function_.describe_local(variable);
    const auto own =
        std::ranges::find_if(function_.variables, [&](const auto& each) { return each.die.addr == variable.addr; });
    if (own == function_.variables.end() || tag_of(own->scope) == DW_TAG_subprogram) return;
    const CTokens tokens =
        tag_of(variable) == DW_TAG_formal_parameter ? body_ : tokens_in_scope_of(variable, function_);
    const bool has_code = has_attribute(own->scope, DW_AT_low_pc) || has_attribute(own->scope, DW_AT_ranges);
    if (tokens.empty() || !has_code) return;
    Scope scope{own->scope, function_.frame.function, tokens.front().line, tokens.back().line, std::nullopt};
    if (function_.is_optimized) scope.words = words_behind(tokens);
    if (function_.is_optimized && !scope.words) return;
    function_.scopes.push_back(std::move(scope));
    source.scope = static_cast<int>(function_.scopes.size());
  }

  const CallingFunction& function_;
  const std::string& callee_;
  const CMacros& macros_;
  CTokens body_;
  std::vector<std::string> followed_;
  int pointers_left_ = kMostPointersFollowed;
};

}  // namespace

std::vector<Source> trace_c_argument(const CallingFunction& function, const protocol::TraceArgument& question) {
  const CTokens statement = c_statement_at(function.sources.c_tokens_of(function.frame.file), function.frame.line);
  const CMacros& macros = function.sources.macros_of(function.frame.file);
  auto hides_call = [&](const CToken& token) { return macros.words_of(token.text).contains(question.function); };
  if (std::ranges::any_of(statement, hides_call)) return {};
  CArgumentTracer tracer(function, question.function);
  Sources sources;
  for (const std::vector<CTokens>& arguments : calls_of(statement, question.function)) {
    // A macro, or a comma between template arguments, can shift the others. Default arguments can be missing.
    auto has_template = [](CTokens argument) { return std::ranges::count(argument, "<", &CToken::text) > 0; };
    const bool has_defaults = std::ssize(arguments) < question.parameters && std::ssize(arguments) > question.index &&
                              !question.function.starts_with("MPI_") && std::ranges::none_of(arguments, has_template);
    if (std::ssize(arguments) != question.parameters && !has_defaults) return {};
    const CTokens argument = arguments[question.index];
    append(sources, question.is_vector ? tracer.trace_reference_to_vector(argument) : tracer.trace(argument, false));
  }
  return sources;
}

}  // namespace strictmpi::monitor
