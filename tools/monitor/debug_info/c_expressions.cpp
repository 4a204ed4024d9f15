#include "monitor/debug_info/c_expressions.h"

#include "monitor/brackets.h"
#include "monitor/c_statements.h"

namespace strictmpi::monitor {
namespace {

class ExpressionReader {
 public:
  explicit ExpressionReader(const CallingFunction& function) : function_(function) {}

  std::optional<CObject> read(CTokens tokens) const {
    if (tokens.empty()) return std::nullopt;
    if (!is_one_of(tokens[0].text, {"&", "*"})) return read_postfix(tokens);
    std::optional<CObject> operand = read(tokens.subspan(1));
    if (!operand || tokens[0].text == "*") return operand ? dereference(*operand, "operator*") : std::nullopt;
    return std::exchange(operand->is_address, true) ? std::nullopt : operand;
  }

 private:
  std::optional<CObject> read_postfix(CTokens tokens) const {
    std::size_t index = 0;
    std::optional<CObject> object = read_primary(tokens, index);
    while (object && index < tokens.size()) {
      const std::string_view text = tokens[index].text;
      if (text == "[" || text == "(") {
        object = text == "[" ? dereference(*object, "operator[]") : result_of(*object, "operator()");
        index = closing_bracket(tokens, index) + 1;
        continue;
      }
      if (text != "." && text != "->") return std::nullopt;
      if (text == "->") object = dereference(*object, "operator->");
      if (object) object = read_member(*object, tokens, ++index);
    }
    return object;
  }

  static std::optional<CObject> read_member(const CObject& object, CTokens tokens, std::size_t& index) {
    const std::string_view name = text_at(tokens, index++);
    if (name.empty()) return std::nullopt;
    std::optional<CObject> member = member_of(object, name);
    if (member || text_at(tokens, index) != "(") return member;
    index = closing_bracket(tokens, index) + 1;
    return result_of(object, name);
  }

  std::optional<CObject> read_primary(CTokens tokens, std::size_t& index) const {
    if (tokens[0].text == "(") {
      index = closing_bracket(tokens, 0) + 1;
      return read(inside_brackets(tokens, 0));
    }
    if (tokens[0].text == "std" && text_at(tokens, 3) == "(") {
      index = closing_bracket(tokens, 3) + 1;
      return read_standard_function(tokens[2].text, read(inside_brackets(tokens, 3)));
    }
    if (text_at(tokens, 1) == "::") {
      while (text_at(tokens, index + 3) == "::") index += 2;
      const CTokens qualified = tokens.subspan(index, std::min<std::size_t>(3, tokens.size() - index));
      index += 3;
      return read_global(joined_text(qualified));
    }
    if (function_.sources.macros_of(function_.frame.file).defines(tokens[0].text)) return std::nullopt;
    index = 1;
    if (const std::vector<NamedVariable> locals = locals_named(tokens[0].text, tokens[0]); !locals.empty())
      return read_local(locals);
    index = 0;
    const std::optional<CObject> self = read_this(tokens[0]);
    if (std::optional<CObject> member = self ? read_member(*self, tokens, index) : std::nullopt) return member;
    index = 1;
    if (self && !is_described_in_full(self->type)) return std::nullopt;
    return read_global(std::string(tokens[0].text));
  }

  std::optional<CObject> read_global(const std::string& name) const {
    const std::optional<Dwarf_Die> variable = function_.globals.find(function_.die, name);
    return variable ? object_named(*variable) : std::nullopt;
  }

  // Braces do not show where the variable of a loop ends, so the block must also have the call's instruction.
  std::optional<CObject> read_local(const std::vector<NamedVariable>& candidates) const {
    std::vector<Dwarf_Die> all;
    std::optional<Dwarf_Die> innermost;
    for (auto [die, scope] : candidates) {
      all.push_back(die);
      if (tag_of(scope) != DW_TAG_lexical_block || dwarf_haspc(&scope, function_.site.address) > 0) innermost = die;
    }
    return innermost && unambiguous(all) ? object_named(*innermost) : std::nullopt;
  }

  static std::optional<CObject> read_standard_function(std::string_view name, std::optional<CObject> argument) {
    if (!argument || argument->is_address) return std::nullopt;
    if (name == "addressof") {
      argument->is_address = true;
      return argument;
    }
    if (name != "data" && name != "begin") return std::nullopt;
    return is_class(argument->type) ? result_of(*argument, name) : argument;
  }

  std::optional<CObject> read_this(const CToken& use) const {
    const std::optional<CObject> pointer = read_local(locals_named("this", use));
    return pointer ? dereference(*pointer, "operator->") : std::nullopt;
  }

  std::vector<NamedVariable> locals_named(std::string_view name, const CToken& use) const {
    std::vector<NamedVariable> found;
    for (const auto& [die, scope] : function_.variables) {
      if (string_attribute(die, DW_AT_name) != name) continue;
      // A lambda's captures are declared nowhere.
      const bool is_everywhere = tag_of(die) == DW_TAG_formal_parameter || has_attribute(die, DW_AT_artificial);
      const CTokens tokens = tokens_in_scope_of(die, function_);
      if (is_everywhere || tokens.empty() || (&tokens.front() <= &use && &use <= &tokens.back()))
        found.push_back({die, scope});
    }
    return found;
  }

  const CallingFunction& function_;
};

}  // namespace

std::optional<CObject> object_of(CTokens expression, const CallingFunction& function) {
  return ExpressionReader(function).read(expression);
}

CTokens tokens_in_scope_of(Dwarf_Die variable, const CallingFunction& function) {
  const CTokens file = function.sources.c_tokens_of(function.frame.file);
  const auto declared = static_cast<int>(number_attribute(variable, DW_AT_decl_line).value_or(0));
  const CTokens line = tokens_of_lines(file, declared, declared);
  const auto name = std::ranges::find(line, string_attribute(variable, DW_AT_name), &CToken::text);
  return name == line.end() ? CTokens() : rest_of_block(file.subspan(&*name - file.data()));
}

}  // namespace strictmpi::monitor
