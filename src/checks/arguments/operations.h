// Validates reduction operations, and their combination with datatypes. A combination that the standard does not define
// is refused, unless common MPIs accept it, in which case it is only reported.
#pragma once

#include "runtime/reductions/op.h"

namespace strictmpi::checks {

// What a call does with its operation.
enum class OpUse { kReduce, kAccumulate, kFetch };

Op& usable_op(Op& op, OpUse use);

// In a reduction, a predefined operation needs a predefined type that it is defined for.
void op_suits(const Op& op, const Datatype& type);
// Like op_suits(), for the predefined type that an accumulate's datatypes are built from.
void op_suits_unit(const Op& op, const Layout& unit);
void can_be_compared(const Datatype& type);

std::string name_of_unit(const Layout& unit);

}  // namespace strictmpi::checks
