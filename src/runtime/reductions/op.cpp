#include "runtime/reductions/op.h"

#include "runtime/base/no_destructor.h"
#include "runtime/calls/modules.h"
#include "runtime/objects/observer.h"

namespace strictmpi {
namespace {

// An operation needs its operands as the datatype lays them out, so noncontiguous Fortran array sections are copied.
void apply_to_sections(const Op& op, const Buffer& in, const Buffer& inout, Datatype& type, const Call& reduction) {
  const Buffer model{0, in.length(), type.layout};
  const OwnedBuffer left = OwnedBuffer::shaped_like(model);
  const OwnedBuffer right = OwnedBuffer::shaped_like(model);
  copy(in, left.buffer);
  copy(inout, right.buffer);
  op.apply(left.buffer, right.buffer, type, reduction);
  copy(right.buffer, inout);
}

Address identity_of_function(Address function) {
  const PinnedAddress place = pin(function);
  const bool is_stand_in = place.module->path.empty() || place.module->path.find("/mpi4py/") != std::string::npos;
  return is_stand_in ? 0 : place.offset;
}

}  // namespace

Op::Op(Callback callback, Address function, bool is_commutative)
    : Object(kKind),
      is_commutative(is_commutative),
      function(function),
      function_identity(identity_of_function(function)),
      callback_(std::move(callback)) {}

void Op::apply(const Buffer& in, const Buffer& inout, Datatype& type, const Call& reduction, bool is_final) const {
  if (in.bytes() == 0) return;
  if (in.layout->slicer() || inout.layout->slicer()) return apply_to_sections(*this, in, inout, type, reduction);
  if (builtin) {
    reduce_elements(*builtin, Operand::laid_out(*type.layout), pointer_to(in.address), pointer_to(inout.address),
                    in.count);
  } else {
    const TemporaryHandle type_handle(type);
    if (!observer().apply_user_operation({*this, in, inout, type, reduction, is_final})) call_function(in, inout, type);
  }
}

Op& builtin_op(Builtin builtin) {
  Ref<Op>& op = singleton<std::array<Ref<Op>, kBuiltinCount>>()[static_cast<std::size_t>(builtin)];
  if (!op) op = make_ref<Op>(builtin);
  return *op;
}

}  // namespace strictmpi
