#include "runtime/reductions/op.h"

#include "runtime/base/immortal.h"

namespace strictmpi {
namespace {

// An operation needs its operands as the datatype lays them out.
void apply_to_sections(const Op& op, const Buffer& in, const Buffer& inout, Datatype& type) {
  const Buffer model{0, in.length(), type.layout};
  const OwnedBuffer left = OwnedBuffer::shaped_like(model);
  const OwnedBuffer right = OwnedBuffer::shaped_like(model);
  copy(in, left.buffer);
  copy(inout, right.buffer);
  op.apply(left.buffer, right.buffer, type);
  copy(right.buffer, inout);
}

}  // namespace

void Op::apply(const Buffer& in, const Buffer& inout, Datatype& type) const {
  if (in.bytes() == 0) return;
  if (in.layout->slicer() || inout.layout->slicer()) return apply_to_sections(*this, in, inout, type);
  if (builtin) {
    reduce_elements(*builtin, Operand::laid_out(*type.layout), pointer_to(in.address), pointer_to(inout.address),
                    in.count);
  } else {
    const LentHandle type_handle(type);
    callback_(in, inout, type);
  }
}

Op& builtin_op(Builtin builtin) {
  Ref<Op>& op = immortal<std::array<Ref<Op>, kBuiltinCount>>()[static_cast<std::size_t>(builtin)];
  if (!op) op = make_ref<Op>(builtin);
  return *op;
}

}  // namespace strictmpi
