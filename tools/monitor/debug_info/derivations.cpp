#include "monitor/debug_info/derivations.h"

#include <set>

#include "monitor/c_statements.h"
#include "monitor/debug_info/type_table.h"

namespace strictmpi::monitor {
namespace {

using protocol::ArgumentSource;

class DerivationReader {
 public:
  DerivationReader(Dwarf_Die function, Dwarf_Addr address, CTokens earlier_code)
      : address_(address), earlier_code_(earlier_code) {
    collect_variables(function);
  }

  void follow(const std::vector<Operand>& operands, const ArgumentSource& nearer) {
    for (const auto& [name, is_whole] : operands) follow({std::string(name), nearer.view, nearer.is_whole && is_whole});
  }

  void follow(ArgumentSource source) {
    if (!seen_.emplace(source.name, source.view).second) return;
    derivation.variables.push_back(source);
    const auto variable = variables_.find(source.name);
    const std::optional<std::string> pointee =
        variable != variables_.end() ? pointee_of(variable->second) : std::nullopt;
    if (!pointee) return;
    if (source.view.empty()) source.view = *pointee;
    if (tag_of(variable->second) == DW_TAG_formal_parameter) derivation.parameters.push_back(source);
    follow(operands_assigned_to(earlier_code_, source.name), source);
  }

  protocol::Derivation derivation;

 private:
  // Variables of inner blocks are collected last, so that they hide those of outer blocks.
  void collect_variables(Dwarf_Die scope) {
    for (const Dwarf_Die child : children_of(scope)) {
      if (tag_of(child) == DW_TAG_variable || tag_of(child) == DW_TAG_formal_parameter)
        variables_[string_attribute(child, DW_AT_name)] = child;
    }
    for (Dwarf_Die child : children_of(scope)) {
      const bool is_around = tag_of(child) == DW_TAG_lexical_block && dwarf_haspc(&child, address_) > 0;
      if (is_around || tag_of(child) == DW_TAG_GNU_formal_parameter_pack) collect_variables(child);
    }
  }

  const Dwarf_Addr address_;
  const CTokens earlier_code_;
  std::map<std::string, Dwarf_Die> variables_;
  std::set<std::pair<std::string, std::string>> seen_;
};

}  // namespace

protocol::Derivation derivation_in(Dwarf_Die function, Dwarf_Addr address, const SourceFrame& frame,
                                   SourceFiles& sources) {
  const CTokens file = sources.c_tokens_of(frame.file);
  const CTokens statement = c_statement_at(file, frame.line);
  if (statement.empty()) return {};
  // A lambda has no line of its own.
  const auto first_line = static_cast<int>(number_attribute(function, DW_AT_decl_line).value_or(frame.line));
  const CTokens earlier_code = tokens_of_lines(file, first_line, frame.line);

  DerivationReader reader(function, address, earlier_code);
  reader.follow(operands_of_calls(statement), {});
  reader.follow(operands_of_address_calls(earlier_code), {});
  // Any name in a member function can be that of a member.
  reader.follow({.name = "this", .view = "", .is_whole = false});
  for (const CToken& token : statement) {
    if (token.is_name()) reader.derivation.words.emplace_back(token.text);
  }
  return std::move(reader.derivation);
}

}  // namespace strictmpi::monitor
