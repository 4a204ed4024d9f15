#include "monitor/debug_info/merged_code.h"

#include <absl/strings/ascii.h>

#include <algorithm>

#include "monitor/brackets.h"
#include "monitor/c_statements.h"
#include "monitor/debug_info/type_table.h"
#include "monitor/fortran_statements.h"

namespace strictmpi::monitor {
namespace {

// Finds the statements of a function that have instructions, and the functions that each has a call instruction for.
class CallInstructions {
 public:
  CallInstructions(const Module& module, const Module::CallSite& site, SourceFiles& sources)
      : unit_(site.unit), is_fortran_(is_in_fortran(site.functions.front())), sources_(sources) {
    for (const SourceLine& line : module.lines_of(site)) statement_at(line);
    collect(site.functions.front());
  }

  MergedCalls::Callees callees;

 private:
  std::set<std::string>& statement_at(const SourceLine& line) {
    const auto& [file, number] = line;
    return callees[{file, is_fortran_ ? first_line_of_statement(sources_, {"", file, number, ""}) : number}];
  }

  // Returns whether the scope has a call instruction.
  bool collect(Dwarf_Die scope) {
    bool has_call = false;
    for (const Dwarf_Die child : children_of(scope)) {
      const int tag = tag_of(child);
      const bool is_call = tag == DW_TAG_call_site || tag == DW_TAG_GNU_call_site;
      const bool holds_call = (tag == DW_TAG_lexical_block || tag == DW_TAG_inlined_subroutine) && collect(child);
      has_call |= is_call || holds_call;
      if (is_call) add_call(child);
      if (tag != DW_TAG_inlined_subroutine) continue;
      const std::string file = file_of(unit_, number_attribute(child, DW_AT_call_file).value_or(0));
      std::set<std::string>& called = statement_at({file, number_attribute(child, DW_AT_call_line).value_or(0)});
      if (holds_call) called.insert(template_name_of(child));
    }
    return has_call;
  }

  void add_call(Dwarf_Die call) {
    const bool is_standard = tag_of(call) == DW_TAG_call_site;
    const std::optional<Dwarf_Die> callee = referred_to(call, is_standard ? DW_AT_call_origin : DW_AT_abstract_origin);
    Dwarf_Attribute attribute;
    Dwarf_Addr address = 0;
    dwarf_formaddr(dwarf_attr(&call, is_standard ? DW_AT_call_return_pc : DW_AT_low_pc, &attribute), &address);
    Dwarf_Line* row = dwarf_getsrc_die(&unit_, address - 1);
    int line = 0;
    if (callee && dwarf_lineno(row, &line) == 0)
      statement_at({absolute_path(unit_, dwarf_linesrc(row, nullptr, nullptr)), line})
          .insert(template_name_of(*callee));
  }

  Dwarf_Die unit_;
  const bool is_fortran_;
  SourceFiles& sources_;
};

// Returns the names that the statement calls, itself or through the file's macros.
std::multiset<std::string> functions_called_at(const SourceLine& statement, bool is_fortran, SourceFiles& sources) {
  const auto& [file, line] = statement;
  const std::vector<std::string> text{is_fortran ? fortran_text_at(sources, {"", file, line, ""}) : ""};
  const std::vector<CToken> fortran = tokenize_c(text);
  const CTokens tokens = is_fortran ? fortran : tokens_of_lines(sources.c_tokens_of(file), line, line);
  std::multiset<std::string> names;
  for (std::size_t index = 0; index < tokens.size(); ++index) {
    const std::string_view name = tokens[index].text;
    const bool is_called =
        is_fortran ? text_at(tokens, index - 1) == "call" : is_one_of(text_at(tokens, index + 1), {"(", "<"});
    if (is_called && tokens[index].is_name() && !is_one_of(name, {"if", "for", "while"})) names.emplace(name);
    if (!is_fortran) names.merge(sources.macros_of(file).words_of(name));
  }
  return names;
}

}  // namespace

// Folded functions can use different datatypes only if they take an MPI_Datatype parameter.
bool may_be_folded_with_other_pointers(Dwarf_Die function) {
  return std::ranges::any_of(children_of(origin_of(function)), [](Dwarf_Die child) {
    return tag_of(child) == DW_TAG_formal_parameter && declaration_of(child).find("MPI_Datatype") != std::string::npos;
  });
}

// Without strict aliasing, gcc folds functions that differ in the types of any variables, and leaves no trace.
bool may_be_folded(Module& module, Address offset, const Module::CallSite& site) {
  const Dwarf_Die function = site.functions.front();
  const bool ignores_types =
      is_optimized(function) && producer_of(function).find(" -fno-strict-aliasing") != std::string::npos;
  return module.has_several_names(offset) || (ignores_types && may_be_folded_with_other_pointers(function));
}

bool MergedCalls::may_be_merged(Module& module, Address offset, const Module::CallSite& site,
                                const std::string& function, SourceFiles& sources) {
  const Dwarf_Die outermost = site.functions.front();
  // clang gives a merged call no line.
  if (!is_optimized(outermost) || is_clangs(outermost)) return false;
  const auto [statements, is_new] = by_function_.try_emplace(outermost.addr);
  if (is_new) statements->second = CallInstructions(module, site, sources).callees;

  const bool is_fortran = is_in_fortran(outermost);
  const SourceStack& frames = module.frames_at(offset);
  std::string callee = is_fortran ? absl::AsciiStrToLower(function) : function;
  // The first line of an inlined callee has instructions and its name, but is no call.
  SourceLine definition;
  for (std::size_t index = 0; index < frames.size(); ++index) {
    const SourceLine own{frames[index].file,
                         is_fortran ? first_line_of_statement(sources, frames[index]) : frames[index].line};
    // A lambda or another object is called by the name of its variable.
    const std::multiset<std::string> named = functions_called_at(own, is_fortran, sources);
    std::multiset<std::string> names = callee.starts_with("operator") ? named : std::multiset{callee};
    if (index > 0 && std::ranges::any_of(names, [&](const std::string& name) { return named.count(name) > 1; }))
      return true;
    // The specific procedures of mpi_f08 have longer names.
    auto is_callee = [&](const std::string& name) {
      return is_fortran ? name.find(callee) != name.npos : name == callee;
    };
    for (const auto& [statement, made] : statements->second) {
      if (statement == own || statement == definition || std::ranges::any_of(made, is_callee)) continue;
      const std::multiset<std::string> called = functions_called_at(statement, is_fortran, sources);
      if (std::ranges::any_of(names, [&](const std::string& name) { return called.contains(name); })) return true;
    }
    const Dwarf_Die die = site.functions[frames.size() - 1 - index];
    callee = template_name_of(die);
    definition = {frames[index].file, number_attribute(die, DW_AT_decl_line).value_or(0)};
  }
  return false;
}

}  // namespace strictmpi::monitor
