#include "monitor/debug_info/fortran_arguments.h"

#include <absl/strings/ascii.h>

#include "monitor/brackets.h"
#include "monitor/fortran_statements.h"

namespace strictmpi::monitor {
namespace {

// A variable with its subscripts and components, such as "chunk%edges(1:n)".
struct Designator {
  Dwarf_Die variable;
  Dwarf_Die declaration;
  // The type of the elements.
  Dwarf_Die type;
  std::string text;
  bool is_array = false;
  bool has_triplet = false;
  bool has_allocatable = false;
  bool has_pointer = false;
  // A BLOCK or an ASSOCIATE has another variable of the same name and type, and either can be meant.
  bool has_namesake = false;
  std::size_t length = 0;
};

class FortranArgument {
 public:
  FortranArgument(const CallingFunction& function, const protocol::TraceArgument& question)
      : function_(function), text_{fortran_text_at(function.sources, function.frame)}, statement_(tokenize_c(text_)) {
    std::string name = absl::AsciiStrToLower(question.function);
    if (name.starts_with("mpi_") && name.ends_with("_c")) name.resize(name.size() - 2);
    const std::vector<std::vector<CTokens>> calls = calls_of(statement_, name);
    for (int index = 0; calls.size() == 1 && index < std::ssize(calls[0]); ++index) {
      const CTokens actual = calls[0][index];
      const bool has_keyword = text_at(actual, 1) == "=";
      if (has_keyword ? actual[0].text == question.parameter : index == question.index)
        tokens_ = actual.subspan(has_keyword ? 2 : 0);
    }
  }

  std::vector<protocol::Source> trace() const {
    if (tokens_.empty()) return {};
    protocol::Source source;
    const bool is_expression =
        is_one_of(tokens_[0].text, {"(", "["}) || find_outside_brackets(tokens_, {"+", "-", "*", "/"}) < tokens_.size();
    const std::optional<Designator> designator = is_expression ? std::nullopt : read_designator(tokens_);
    if (designator && designator->length == tokens_.size()) source = source_of(*designator);
    source.may_be_copy |= is_expression;
    if (!source.may_be_copy) return {source};
    const int first_line = first_line_of_statement(function_.sources, function_.frame);
    function_.scopes.push_back(
        {std::nullopt, function_.frame.function, first_line, function_.frame.line, words_of(statement_)});
    source.scope = static_cast<int>(function_.scopes.size());
    return {source};
  }

  bool is_default_integer_value() const {
    if (tokens_.empty() || producer_of(function_.die).find("integer-8") != std::string::npos) return false;
    for (std::size_t index = 0; index < tokens_.size();) {
      const std::string_view text = tokens_[index].text;
      if (is_one_of(text, {"+", "-", "*", "/", "(", ")"}) || std::ranges::all_of(text, absl::ascii_isdigit)) {
        ++index;
        continue;
      }
      const std::optional<Designator> operand = read_designator(tokens_.subspan(index));
      if (!operand || string_attribute(operand->type, DW_AT_name) != "integer(kind=4)") return false;
      // A dummy argument can stand for a wider variable.
      if (operand->length == tokens_.size() && tag_of(operand->variable) == DW_TAG_formal_parameter) return false;
      index += operand->length;
    }
    return true;
  }

 private:
  static bool enter(Designator& designator, Dwarf_Die declaration) {
    std::optional<Dwarf_Die> type = plain_type_of(declaration);
    designator.declaration = declaration;
    designator.text += string_attribute(declaration, DW_AT_name);
    if (type && tag_of(*type) == DW_TAG_pointer_type) {
      designator.has_pointer = true;
      type = plain_type_of(*type);
    }
    designator.is_array = type && tag_of(*type) == DW_TAG_array_type;
    if (designator.is_array) {
      designator.has_allocatable |= has_attribute(*type, DW_AT_allocated);
      designator.has_pointer |= has_attribute(*type, DW_AT_associated);
      type = plain_type_of(*type);
    }
    if (type) designator.type = *type;
    return type.has_value();
  }

  std::optional<Designator> read_designator(CTokens tokens) const {
    const std::vector<Dwarf_Die> named =
        function_.fortran_names.find(function_.module, function_.die, std::string(tokens[0].text));
    const std::optional<Dwarf_Die> variable = unambiguous(named);
    if (!variable) return std::nullopt;
    Designator designator{*variable, *variable, {}, ""};
    designator.has_namesake = named.size() > 1;
    std::size_t& index = designator.length;
    for (Dwarf_Die part = *variable; enter(designator, part);) {
      if (text_at(tokens, ++index) == "(") {
        const CTokens subscripts = inside_brackets(tokens, index);
        designator.has_triplet |= find_outside_brackets(subscripts, {":", "::"}) < subscripts.size();
        index = closing_bracket(tokens, index) + 1;
      }
      if (text_at(tokens, index) != "%") return designator;
      const std::vector<Dwarf_Die> components = children_of(designator.type);
      const std::string_view name = text_at(tokens, ++index);
      const auto component =
          std::ranges::find_if(components, [&](Dwarf_Die each) { return string_attribute(each, DW_AT_name) == name; });
      if (component == components.end()) break;
      part = *component;
      designator.text += "%";
    }
    return std::nullopt;
  }

  protocol::Source source_of(const Designator& designator) const {
    protocol::Source source;
    const Dwarf_Die variable = designator.variable;
    const bool is_dummy = tag_of(variable) == DW_TAG_formal_parameter;
    const bool is_whole = designator.declaration.addr == variable.addr;
    const bool may_overlay =
        shares_storage(function_.sources, function_.frame.file, string_attribute(variable, DW_AT_name));
    if (may_overlay || tag_of(variable) == DW_TAG_constant) return source;

    // gfortran describes type(*) as a pointer, and class(*) as a record of its own.
    const std::string type_name = string_attribute(designator.type, DW_AT_name);
    const bool is_typed = tag_of(designator.type) != DW_TAG_pointer_type && !type_name.starts_with("__class_");
    if (is_typed && bytes_of(designator.type) > 0) {
      const bool is_declared = !designator.has_pointer && (!is_dummy || designator.has_allocatable);
      source.views.push_back({function_.describe(designator.declaration, designator.text, designator.type),
                              designator.is_array, is_declared});
    }
    if (designator.has_namesake) return source;
    const bool is_elsewhere = designator.has_allocatable || (is_dummy && !function_.is_inlined) || is_static(variable);
    if (!is_dummy && !designator.has_allocatable && !designator.has_pointer)
      source.local = function_.describe_local(variable);
    source.may_be_copy = designator.has_triplet && !designator.has_pointer && (is_elsewhere || source.local);
    if (is_whole) source.parameter = function_.question_about(variable);
    return source;
  }

  bool is_static(Dwarf_Die variable) const {
    const Expression location = function_.slots.expression_of(variable, DW_AT_location);
    return location.size() == 1 && location[0].atom == DW_OP_addr;
  }

  const CallingFunction& function_;
  const std::vector<std::string> text_;
  const std::vector<CToken> statement_;
  CTokens tokens_;
};

}  // namespace

std::vector<protocol::Source> trace_fortran_argument(const CallingFunction& function,
                                                     const protocol::TraceArgument& question) {
  return FortranArgument(function, question).trace();
}

bool is_default_integer_value(const CallingFunction& function, const protocol::TraceArgument& question) {
  return FortranArgument(function, question).is_default_integer_value();
}

}  // namespace strictmpi::monitor
