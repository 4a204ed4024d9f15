// The object behind an MPI_Op handle: a predefined reduction operation, or a callback to the program's own.
#pragma once

#include <functional>
#include <optional>

#include "runtime/datatypes/buffer.h"
#include "runtime/datatypes/datatype.h"
#include "runtime/reductions/kernels.h"

namespace strictmpi {

class Op : public Object {
 public:
  static constexpr Kind kKind = Kind::kOp;
  using Callback = std::function<void(const Buffer& in, const Buffer& inout, Datatype& type)>;

  explicit Op(Builtin builtin) : Object(kKind), builtin(builtin), is_commutative(builtin < Builtin::kReplace) {}
  // The callback calls `function`.
  Op(Callback callback, Address function, bool is_commutative);

  // Computes inout = in op inout. A user-defined operation runs with the library's lock released.
  // `is_final` says that the result is that of the whole reduction.
  void apply(const Buffer& in, const Buffer& inout, Datatype& type, const Call& reduction, bool is_final = false) const;
  // The same for a user-defined operation, without the observer.
  void call_function(const Buffer& in, const Buffer& inout, Datatype& type) const { callback_(in, inout, type); }

  const std::optional<Builtin> builtin;
  const bool is_commutative;
  const Address function = 0;
  // The function's offset in its module. It is zero if the function only stands for another, as mpi4py's do.
  const Address function_identity = 0;

 private:
  Callback callback_;
};

Op& builtin_op(Builtin builtin);

}  // namespace strictmpi
