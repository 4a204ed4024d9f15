#include "monitor/debug_info/locals.h"

#include <algorithm>

#include "monitor/c_statements.h"
#include "monitor/debug_info/derivations.h"
#include "monitor/debug_info/frame_slots.h"
#include "monitor/debug_info/merged_code.h"
#include "monitor/debug_info/type_table.h"
#include "monitor/fortran_statements.h"

namespace strictmpi::monitor {
namespace {

using protocol::Slot;

class FrameReader {
 public:
  FrameReader(Module& module, Address offset, Module::CallSite site, SourceFiles& sources)
      : site_(std::move(site)),
        frames_(module.frames_at(offset)),
        sources_(sources),
        is_optimized_(is_optimized(site_.functions.front())),
        slots_(module, offset, site_),
        may_protect_stack_(module.has_stack_protector()) {
    collect(site_.functions.front(), 0, true);
    if (is_in_fortran(site_.functions.back())) statement_ = fortran_statement_at(sources_, frames_.front());
    for (std::size_t depth = frames_.size(); depth-- > 0;) {
      const Dwarf_Die function = site_.functions[depth];
      derivations_.push_back(is_in_fortran(origin_of(function))
                                 ? protocol::Derivation()
                                 : derivation_in(function, site_.address, frame_at(depth), sources_));
    }
  }

  const std::vector<protocol::Derivation>& derivations() const { return derivations_; }

  protocol::FortranStatement statement_without_dummies() const {
    protocol::FortranStatement statement = statement_;
    for (const Dwarf_Die child : children_of(site_.functions.back())) {
      if (tag_of(child) == DW_TAG_formal_parameter) std::erase(statement.names, string_attribute(child, DW_AT_name));
    }
    return statement;
  }

  std::vector<Local> certain_locals() const {
    std::vector<Local> locals;
    for (const Candidate& candidate : candidates_) {
      if (!candidate.is_in_scope || !is_in_known_language(origin_of(candidate.die))) continue;
      const SourceFrame& frame = frame_at(candidate.depth);
      const std::string name = string_attribute(candidate.die, DW_AT_name);
      if (name.empty()) continue;
      const bool is_fortran = is_in_fortran(origin_of(candidate.die));
      const CTokens statement = is_fortran ? CTokens() : c_statement_at(sources_.c_tokens_of(frame.file), frame.line);
      const bool is_named =
          is_fortran ? std::ranges::count(statement_.names, name) > 0 : is_in_arguments(statement, name);
      if (is_fortran ? is_in_doubtful_scope(candidate, name) : is_storage_for_placement(candidate, name)) continue;
      // A buffer may run on from one variable of an EQUIVALENCE into another.
      if (is_fortran && (is_sharing(candidate) || (candidate.is_reference && !is_named))) continue;
      // While a variable is not in use, its slot can hold a temporary, which DWARF does not describe. In optimized
      // code, only being named in a call that has not been inlined shows that the variable is in use.
      const bool has_slot = is_optimized_ ? is_named && candidate.depth == frames_.size() - 1 && !is_sharing(candidate)
                                          : is_named || never_shares(candidate) || has_been_used(candidate, name);
      if (!has_slot) continue;
      locals.push_back(
          {candidate.die, frame.function, candidate.slot, candidate.dimensions, is_named, candidate.is_reference});
    }
    return locals;
  }

 private:
  struct Candidate {
    Dwarf_Die die;
    Slot slot;
    Count bytes;
    std::vector<protocol::Dimension> dimensions;
    // The index of the declaring function in CallSite::functions.
    std::size_t depth;
    bool is_in_scope;
    // The variable is declared in the function's outermost block.
    bool is_outermost;
    bool is_reference = false;
  };

  const SourceFrame& frame_at(std::size_t depth) const { return frames_[frames_.size() - 1 - depth]; }

  // gfortran's range for an ASSOCIATE construct can take in statements outside it, where its names mean other things.
  bool is_in_doubtful_scope(const Candidate& candidate, const std::string& name) const {
    if (candidate.is_outermost) return false;
    const auto declared = static_cast<int>(number_attribute(candidate.die, DW_AT_decl_line).value_or(0));
    auto is_namesake = [&](Dwarf_Die other) {
      return other.addr != candidate.die.addr && string_attribute(other, DW_AT_name) == name;
    };
    return declared > frame_at(candidate.depth).line ||
           std::ranges::any_of(children_of(site_.functions[candidate.depth]), is_namesake);
  }

  bool is_storage_for_placement(const Candidate& candidate, const std::string& name) const {
    const SourceFrame& frame = frame_at(candidate.depth);
    const auto declared = static_cast<int>(number_attribute(candidate.die, DW_AT_decl_line).value_or(frame.line));
    return has_placement_new_at(tokens_of_lines(sources_.c_tokens_of(frame.file), declared, frame.line), name);
  }

  // Applies to unoptimized code. Even there, gcc shares the slots of large variables in inner blocks, and with a stack
  // protector, those of any variables.
  bool never_shares(const Candidate& candidate) const {
    constexpr Count kSmallestShared = 32;
    if (is_clangs(site_.functions.front()) || tag_of(candidate.die) == DW_TAG_formal_parameter) return true;
    return !may_protect_stack_ && (candidate.is_outermost || candidate.bytes < kSmallestShared);
  }

  // Applies to unoptimized code, where a variable keeps its slot from its first use to the end of its block.
  bool has_been_used(const Candidate& candidate, const std::string& name) const {
    if (is_in_fortran(origin_of(candidate.die))) return false;
    const protocol::Derivation& derivation = derivations_[frames_.size() - 1 - candidate.depth];
    if (std::ranges::count(derivation.variables, name, &protocol::ArgumentSource::name) > 0) return true;
    const SourceFrame& frame = frame_at(candidate.depth);
    const auto declared = static_cast<int>(number_attribute(candidate.die, DW_AT_decl_line).value_or(0));
    const CTokens declaration = tokens_of_lines(sources_.c_tokens_of(frame.file), declared, declared);
    return declared < frame.line && is_initialized_in(declaration, name);
  }

  // Returns no dimensions unless all of them are known.
  std::vector<protocol::Dimension> dimensions_of(Dwarf_Die array) const {
    std::vector<protocol::Dimension> dimensions;
    for (const Dwarf_Die range : children_of(array)) {
      const Slot last = slots_.slot_read_by(slots_.expression_of(range, DW_AT_upper_bound));
      const std::optional<Count> constant = length_of(range);
      if (!constant && last.base == Slot::Base::kNone) return {};
      dimensions.push_back(constant ? protocol::Dimension{*constant} : protocol::Dimension{1, last});
    }
    return dimensions;
  }

  void add_candidate(Dwarf_Die variable, std::size_t depth, bool is_in_scope, bool is_outermost) {
    const std::optional<Dwarf_Die> type = plain_type_of(variable);
    const Expression location = slots_.expression_of(variable, DW_AT_location);
    if (!type || location.empty()) return;
    Candidate candidate{variable, slots_.slot_of(location[0]), bytes_of(*type), {}, depth, is_in_scope, is_outermost};
    if (is_in_fortran(origin_of(variable)) && (location.size() > 1 || has_descriptor(*type))) {
      candidate.is_reference = true;
      candidate.bytes = sizeof(void*);
      if (location.size() > 1) candidate.slot = slots_.slot_read_by(location);
      candidate.slot.is_indirect = location.size() > 1 && has_descriptor(*type);
    } else if (is_in_fortran(origin_of(variable)) && tag_of(variable) == DW_TAG_formal_parameter && depth > 0) {
      // An inlined dummy argument can lie in its actual argument, which may be larger.
      return;
    } else if (location.size() > 1) {
      const bool is_sized_at_run_time = tag_of(*type) == DW_TAG_array_type && candidate.bytes == 0;
      if (!is_sized_at_run_time || is_optimized_) return;
      candidate.slot = slots_.slot_read_by(location);
      candidate.dimensions = dimensions_of(*type);
      if (candidate.dimensions.empty()) return;
    }
    // Until its declaration is reached, a variable's slots hold anything.
    const auto declared = static_cast<int>(number_attribute(variable, DW_AT_decl_line).value_or(0));
    const bool has_value = !candidate.dimensions.empty() || tag_of(*type) == DW_TAG_pointer_type;
    if (is_in_scope && has_value && declared > frame_at(depth).line) return;
    if (candidate.slot.base != Slot::Base::kNone) candidates_.push_back(std::move(candidate));
  }

  void collect(Dwarf_Die scope, std::size_t depth, bool is_in_scope) {
    for (Dwarf_Die child : children_of(scope)) {
      const int tag = tag_of(child);
      if (tag == DW_TAG_variable || tag == DW_TAG_formal_parameter)
        add_candidate(child, depth, is_in_scope, tag_of(scope) == DW_TAG_subprogram);
      if (tag != DW_TAG_lexical_block && tag != DW_TAG_inlined_subroutine) continue;
      const std::size_t inner_depth = depth + (tag == DW_TAG_inlined_subroutine ? 1 : 0);
      collect(child, inner_depth,
              is_in_scope && inner_depth < frames_.size() && dwarf_haspc(&child, site_.address) > 0);
    }
  }

  bool is_sharing(const Candidate& one) const {
    return std::ranges::any_of(candidates_, [&](const Candidate& other) {
      const bool meets =
          one.slot.offset < other.slot.offset + other.bytes && other.slot.offset < one.slot.offset + one.bytes;
      return &other != &one && other.slot.base == one.slot.base && meets;
    });
  }

  const Module::CallSite site_;
  const SourceStack& frames_;
  SourceFiles& sources_;
  const bool is_optimized_;
  const FrameSlots slots_;
  const bool may_protect_stack_;
  std::vector<Candidate> candidates_;
  protocol::FortranStatement statement_;
  // The derivations are in the order of `frames_`, innermost first.
  std::vector<protocol::Derivation> derivations_;
};

}  // namespace

Locals locals_at(Module& module, Address offset, SourceFiles& sources) {
  std::optional<Module::CallSite> site = module.call_site(offset);
  if (!site || site->functions.empty()) return {};
  if (may_be_folded(module, offset, *site)) return {};
  const FrameReader reader(module, offset, std::move(*site), sources);
  return {reader.certain_locals(), reader.statement_without_dummies(), reader.derivations()};
}

}  // namespace strictmpi::monitor
