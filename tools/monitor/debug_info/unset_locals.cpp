#include "monitor/debug_info/unset_locals.h"

#include "monitor/brackets.h"
#include "monitor/c_statements.h"
#include "monitor/debug_info/frame_slots.h"
#include "monitor/debug_info/names.h"
#include "monitor/debug_info/type_table.h"
#include "monitor/fortran_statements.h"

namespace strictmpi::monitor {
namespace {

// Returns the variables whose addresses the function passes to MPI.
std::set<std::string> names_passed_to_mpi(const Module& module, const Module::CallSite& site, SourceFiles& sources) {
  const bool is_fortran = is_in_fortran(site.functions.front());
  std::set<std::string> names;
  for (const auto& [file, line] : module.lines_of(site)) {
    const std::vector<std::string> text{is_fortran ? fortran_text_at(sources, {"", file, line, ""}) : ""};
    const std::vector<CToken> fortran = tokenize_c(text);
    const CTokens statement = is_fortran ? fortran : c_statement_at(sources.c_tokens_of(file), line);
    auto is_mpis = [](const CToken& token) { return token.text.starts_with("MPI_") || token.text.starts_with("mpi_"); };
    for (std::size_t index = std::ranges::find_if(statement, is_mpis) - statement.begin(); index < statement.size();
         ++index) {
      const bool is_whole = is_one_of(text_at(statement, index + 1), {",", ")"});
      const std::size_t start = is_fortran ? index : index - 1;
      if (is_whole && (is_fortran || text_at(statement, start) == "&") &&
          is_one_of(text_at(statement, start - 1), {"(", ","}))
        names.emplace(statement[index].text);
    }
  }
  return names;
}

}  // namespace

protocol::Variables unset_locals_at(Module& module, Address offset, SourceFiles& sources) {
  const std::optional<Module::CallSite> site = module.call_site(offset);
  if (!site || site->functions.empty() || !is_in_known_language(site->functions.front())) return {};
  // An optimizer can compute a small variable before the hook, and keep it in a slot, unless it has to live in memory.
  constexpr Count kLargestInRegisters = 64;
  const bool is_plain = !is_optimized(site->functions.front());
  const std::set<std::string> passed = is_plain ? std::set<std::string>() : names_passed_to_mpi(module, *site, sources);
  const FrameSlots slots(module, offset, *site);

  protocol::Variables unset;
  for (const auto& [variable, scope] : variables_of(site->functions.front())) {
    const std::optional<Dwarf_Die> type = tag_of(variable) == DW_TAG_variable ? plain_type_of(variable) : std::nullopt;
    const std::optional<protocol::Slot> slot = type ? slots.slot_holding(variable) : std::nullopt;
    // Artificial variables and pointers can be set by the prologue.
    if (!slot || has_attribute(variable, DW_AT_artificial) || pointee_of(variable)) continue;
    const bool is_large_array = tag_of(*type) == DW_TAG_array_type && bytes_of(*type) > kLargestInRegisters;
    if (!is_plain && !is_large_array && !passed.contains(string_attribute(variable, DW_AT_name))) continue;
    unset.list.push_back({.name = "", .declaration = "", .type = static_cast<int>(unset.types.size()), .slot = *slot});
    unset.types.push_back({protocol::Type::Form::kStorage, "", bytes_of(*type)});
  }
  return unset;
}

}  // namespace strictmpi::monitor
