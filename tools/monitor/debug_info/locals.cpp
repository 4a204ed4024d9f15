#include "monitor/debug_info/locals.h"

#include <absl/strings/ascii.h>

#include <algorithm>
#include <span>

#include "monitor/debug_info/type_table.h"
#include "monitor/fortran_statements.h"

namespace strictmpi::monitor {
namespace {

using notice::Slot;
using Expression = std::span<const Dwarf_Op>;

// gcc records its flags. clang says that it has described all calls only when it optimizes.
bool is_optimized(Dwarf_Die function) {
  Dwarf_Die unit;
  const std::string producer = string_attribute(*dwarf_diecu(&function, &unit, nullptr, nullptr), DW_AT_producer);
  if (producer.find("clang") != std::string::npos) {
    return has_attribute(function, DW_AT_call_all_calls) || has_attribute(function, DW_AT_GNU_all_call_sites);
  }
  if (!producer.starts_with("GNU") || producer.find(" -") == std::string::npos) return true;
  const std::size_t level = producer.rfind(" -O");
  return level != std::string::npos && producer.compare(level, 4, " -O0") != 0;
}

bool is_in_arguments(std::string_view statement, const std::string& name) {
  auto is_in_word = [](char each) { return absl::ascii_isalnum(each) || each == '_'; };
  std::size_t start = statement.find('(');
  while (start != std::string::npos && (start = statement.find(name, start + 1)) != std::string::npos) {
    const std::string_view before = statement.substr(0, start);
    const std::string_view after = statement.substr(start + name.size());
    const bool is_part = is_in_word(before.back()) || (!after.empty() && is_in_word(after.front()));
    const bool is_member = before.ends_with('.') || before.ends_with("->");
    if (!is_part && !is_member && !after.starts_with(" = ")) return true;
  }
  return false;
}

class FrameReader {
 public:
  FrameReader(Module& module, Address offset, Module::CallSite site, SourceFiles& sources)
      : site_(std::move(site)),
        frames_(module.frames_at(offset)),
        sources_(sources),
        is_optimized_(is_optimized(site_.functions.front())),
        has_steady_stack_pointer_(module.has_steady_stack_pointer(offset)) {
    const Expression base = expression_of(site_.functions.front(), DW_AT_frame_base);
    if (base.size() == 1)
      base_ = base[0].atom == DW_OP_call_frame_cfa ? Slot{Slot::Base::kFrameTop}
                                                   : in_register(base[0].atom - DW_OP_reg0, 0);
    collect(site_.functions.front(), 0, true);
    if (is_in_fortran(site_.functions.back())) statement_ = fortran_statement_at(sources_, frames_.front());
  }

  notice::FortranStatement statement_without_dummies() const {
    notice::FortranStatement statement = statement_;
    for (const Dwarf_Die child : children_of(site_.functions.back())) {
      if (tag_of(child) == DW_TAG_formal_parameter) std::erase(statement.names, string_attribute(child, DW_AT_name));
    }
    return statement;
  }

  std::vector<Local> certain_locals() const {
    std::vector<Local> locals;
    for (const Candidate& candidate : candidates_) {
      if (!candidate.is_in_scope || !is_in_known_language(origin_of(candidate.die))) continue;
      const SourceFrame& frame = frames_[frames_.size() - 1 - candidate.depth];
      const std::string statement = sources_.statement_at(frame);
      const std::string name = string_attribute(candidate.die, DW_AT_name);
      if (name.empty()) continue;
      const bool is_fortran = is_in_fortran(origin_of(candidate.die));
      const bool is_named = is_fortran          ? std::ranges::count(statement_.names, name) > 0
                            : statement.empty() ? !is_optimized_
                                                : is_in_arguments(statement, name);
      // A buffer may run on from one variable of an EQUIVALENCE into another.
      if (is_fortran && (is_sharing(candidate) || (candidate.is_reference && !is_named))) continue;
      // An optimizer shares a variable's slot with temporaries, which are not described, while it is not in use. Only a
      // call that has not been inlined shows that it is.
      const bool is_in_use = is_named && candidate.depth == frames_.size() - 1;
      if (is_optimized_ && (!is_in_use || is_sharing(candidate))) continue;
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
    std::vector<notice::Dimension> dimensions;
    // In the call site's functions.
    std::size_t depth;
    bool is_in_scope;
    bool is_reference = false;
  };

  static Dwarf_Die origin_of(Dwarf_Die die) { return referred_to(die, DW_AT_abstract_origin).value_or(die); }

  Expression expression_of(Dwarf_Die die, unsigned name) const {
    Dwarf_Attribute attribute;
    Dwarf_Op* operations = nullptr;
    std::size_t length = 0;
    const bool is_found =
        dwarf_getlocation_addr(dwarf_attr(&die, name, &attribute), site_.address, &operations, &length, 1) == 1;
    return is_found ? Expression(operations, length) : Expression();
  }

  Slot in_register(unsigned number, Count offset) const {
    if (number == kFramePointerRegister) return {Slot::Base::kFramePointer, offset};
    return number == kStackPointerRegister && has_steady_stack_pointer_ ? Slot{Slot::Base::kStackPointer, offset}
                                                                        : Slot();
  }

  Slot slot_of(const Dwarf_Op& operation) const {
    const auto offset = static_cast<Count>(operation.number);
    return operation.atom == DW_OP_fbreg ? Slot{base_.base, offset} : in_register(operation.atom - DW_OP_breg0, offset);
  }

  // For an expression that is the word in a slot.
  Slot slot_read_by(Expression expression) const {
    return expression.size() == 2 && expression[1].atom == DW_OP_deref ? slot_of(expression[0]) : Slot();
  }

  // Empty unless all are known.
  std::vector<notice::Dimension> dimensions_of(Dwarf_Die array) const {
    std::vector<notice::Dimension> dimensions;
    for (const Dwarf_Die range : children_of(array)) {
      const Slot last = slot_read_by(expression_of(range, DW_AT_upper_bound));
      const std::optional<Count> constant = length_of(range);
      if (!constant && last.base == Slot::Base::kNone) return {};
      dimensions.push_back(constant ? notice::Dimension{*constant} : notice::Dimension{1, last});
    }
    return dimensions;
  }

  void add_candidate(Dwarf_Die variable, std::size_t depth, bool is_in_scope) {
    const std::optional<Dwarf_Die> type = plain_type_of(variable);
    const Expression location = expression_of(variable, DW_AT_location);
    if (!type || location.empty()) return;
    Candidate candidate{variable, slot_of(location[0]), bytes_of(*type), {}, depth, is_in_scope};
    if (is_in_fortran(origin_of(variable)) && (location.size() > 1 || has_descriptor(*type))) {
      candidate.is_reference = true;
      candidate.bytes = sizeof(void*);
      if (location.size() > 1) candidate.slot = slot_read_by(location);
      candidate.slot.is_indirect = location.size() > 1 && has_descriptor(*type);
    } else if (location.size() > 1) {
      const bool is_sized_at_run_time = tag_of(*type) == DW_TAG_array_type && candidate.bytes == 0;
      if (!is_sized_at_run_time || is_optimized_) return;
      candidate.slot = slot_read_by(location);
      candidate.dimensions = dimensions_of(*type);
      if (candidate.dimensions.empty()) return;
    }
    // Until its declaration is reached, a variable's slots hold anything.
    const auto declared = static_cast<int>(number_attribute(variable, DW_AT_decl_line).value_or(0));
    const bool has_value = !candidate.dimensions.empty() || tag_of(*type) == DW_TAG_pointer_type;
    if (is_in_scope && has_value && declared > frames_[frames_.size() - 1 - depth].line) return;
    if (candidate.slot.base != Slot::Base::kNone) candidates_.push_back(std::move(candidate));
  }

  void collect(Dwarf_Die scope, std::size_t depth, bool is_in_scope) {
    for (Dwarf_Die child : children_of(scope)) {
      const int tag = tag_of(child);
      if (tag == DW_TAG_variable || tag == DW_TAG_formal_parameter) add_candidate(child, depth, is_in_scope);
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
  const bool has_steady_stack_pointer_;
  Slot base_;
  std::vector<Candidate> candidates_;
  notice::FortranStatement statement_;
};

}  // namespace

Locals locals_at(Module& module, Address offset, SourceFiles& sources) {
  std::optional<Module::CallSite> site = module.call_site(offset);
  if (!site || site->functions.empty()) return {};
  const FrameReader reader(module, offset, std::move(*site), sources);
  return {reader.certain_locals(), reader.statement_without_dummies()};
}

}  // namespace strictmpi::monitor
