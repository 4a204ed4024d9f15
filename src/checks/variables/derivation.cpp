#include "checks/variables/derivation.h"

#include <algorithm>

#include "checks/variables/scalar_position.h"

namespace strictmpi::checks {
namespace {

using protocol::ArgumentSource;
using protocol::Derivation;

// Follows the arguments from the innermost function outwards.
class DerivationWalk {
 public:
  DerivationWalk(const std::string& variable, Nesting nesting) : variable_(variable), nesting_(std::move(nesting)) {}

  // Returns nullopt if the decision depends on the function's caller.
  std::optional<bool> decide_in(const Derivation& function) {
    names_member_ |= std::ranges::count(function.words, nesting_.array_member) > 0;
    for (const ArgumentSource& source : function.variables) {
      if (source.name != variable_ || !keeps_type(source)) continue;
      // Another member can point into the array member, as a vector does into the arena beside it.
      if (nesting_.array_member.empty() || names_member_ || (is_whole_ && source.is_whole)) return true;
    }
    bool is_passed_on = false;
    bool is_passed_whole = false;
    for (const ArgumentSource& parameter : function.parameters) {
      is_passed_on |= keeps_type(parameter);
      is_passed_whole |= keeps_type(parameter) && parameter.is_whole;
    }
    is_whole_ &= is_passed_whole;
    return is_passed_on ? std::nullopt : std::optional(false);
  }

 private:
  bool keeps_type(const ArgumentSource& source) const {
    return source.view.empty() || std::ranges::count(nesting_.types, source.view) > 0;
  }

  const std::string& variable_;
  const Nesting nesting_;
  bool names_member_ = false;
  bool is_whole_ = true;
};

}  // namespace

bool is_declared_type_evidence(const TypedMemory& variable, Address address) {
  Nesting nesting = nesting_at(variable, address);
  if (!nesting.has_array) return true;
  DerivationWalk walk(variable.variable->name, std::move(nesting));
  for (std::size_t frame = 0; frame < ActiveCall::current->path().frames.size(); ++frame) {
    const std::vector<Derivation>& functions = derivations_in(frame);
    if (functions.empty()) return false;
    for (const Derivation& function : functions) {
      if (const std::optional<bool> decision = walk.decide_in(function)) return *decision;
    }
  }
  return false;
}

}  // namespace strictmpi::checks
