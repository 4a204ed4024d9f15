#include "checks/arguments/operations.h"

#include <absl/strings/str_cat.h>

#include <algorithm>

#include "checks/reports/reporter.h"
#include "generated/catalogue.h"

namespace strictmpi::checks {
namespace {

using enum Builtin;
using enum Category;

enum class Definedness { kDefined, kTolerated, kUndefined };

// `defined` has the categories that the standard lists, and `tolerated` those that common MPIs accept as well.
Definedness definedness_of(Category category, std::initializer_list<Category> defined,
                           std::initializer_list<Category> tolerated) {
  if (std::ranges::count(defined, category) > 0) return Definedness::kDefined;
  return std::ranges::count(tolerated, category) > 0 ? Definedness::kTolerated : Definedness::kUndefined;
}

Definedness definedness_of(Builtin op, const Layout& unit) {
  if (op == kReplace || op == kNoOp) return Definedness::kDefined;
  const Basic* basic = unit.as_basic();
  if (basic == nullptr) return op == kMinloc || op == kMaxloc ? Definedness::kDefined : Definedness::kUndefined;

  const Category category = basic->category;
  switch (op) {
    case kSum:
    case kProd:
      return definedness_of(category, {kCInteger, kFortranInteger, kMultiLanguage, kFloatingPoint, kComplex},
                            {kCharacter});
    case kMin:
    case kMax:
      return definedness_of(category, {kCInteger, kFortranInteger, kMultiLanguage, kFloatingPoint}, {kCharacter});
    case kLand:
    case kLor:
    case kLxor:
      return definedness_of(category, {kCInteger, kLogical}, {kFortranInteger, kMultiLanguage, kCharacter});
    case kBand:
    case kBor:
    case kBxor:
      return definedness_of(category, {kCInteger, kFortranInteger, kMultiLanguage, kByte}, {kCharacter});
    default:
      return Definedness::kUndefined;
  }
}

STRICTMPI_RARE void enforce(Definedness definedness, const std::string& operation, const Layout& unit) {
  if (definedness == Definedness::kTolerated)
    report(problem::OpNonportable{.op = operation, .datatype = name_of_unit(unit)});
  if (definedness == Definedness::kUndefined)
    refuse(problem::OpUndefined{.op = operation, .datatype = name_of_unit(unit)});
}

}  // namespace

std::string name_of_unit(const Layout& unit) {
  for (const Ref<Datatype>& type : named_datatypes()) {
    if (type->layout.get() == &unit) return type->label();
  }
  if (unit.f90_name() != nullptr) return unit.f90_name();
  const auto& parts = unit.block_list();
  return absl::StrCat("(", parts[0].element->as_basic()->name, ", ", parts[1].element->as_basic()->name, ")");
}

Op& usable_op(Op& op, OpUse use) {
  const bool is_one_sided_only = op.builtin == kReplace || op.builtin == kNoOp;
  const bool is_allowed =
      use == OpUse::kReduce ? !is_one_sided_only : op.builtin && (use == OpUse::kFetch || op.builtin != kNoOp);
  if (is_allowed) return op;
  refuse(problem::OpNotAllowed{.op = op.label(), .function = current_function(), .made = op.made()});
}

STRICTMPI_HOT void op_suits(const Op& op, const Datatype& type) {
  if (!op.builtin) return;
  if (!type.is_predefined())
    refuse(problem::OpDerivedType{.op = op.label(), .datatype = type.label(), .made = type.made()});
  op_suits_unit(op, *type.layout);
}

STRICTMPI_HOT void op_suits_unit(const Op& op, const Layout& unit) {
  // Predefined operations and their units are never destroyed.
  static constinit std::pair<const Op*, const Layout*> last_defined;
  if (last_defined == std::pair(&op, &unit)) return;
  const Definedness definedness = definedness_of(op.builtin.value(), unit);
  if (definedness != Definedness::kDefined) return enforce(definedness, op.label(), unit);
  last_defined = {&op, &unit};
}

void can_be_compared(const Datatype& type) {
  const Basic* basic = type.layout->as_basic();
  const Definedness definedness =
      basic == nullptr ? Definedness::kUndefined
                       : definedness_of(basic->category, {kCInteger, kFortranInteger, kMultiLanguage, kLogical, kByte},
                                        {kCharacter});
  if (definedness == Definedness::kTolerated) enforce(definedness, "MPI_Compare_and_swap", *type.layout);
  if (definedness == Definedness::kUndefined) refuse(problem::WindowNotComparable{.datatype = type.label()});
}

}  // namespace strictmpi::checks
