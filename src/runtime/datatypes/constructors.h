// The constructors of derived datatypes, apart from those in arrays.h. Each builds the new type's layout and records
// its own arguments as a Recipe. The caller has validated the arguments, but a size that overflows is refused here.
#pragma once

#include <vector>

#include "runtime/datatypes/datatype.h"

namespace strictmpi {

using Datatypes = std::vector<Ref<Datatype>>;

// The unit of strides and displacements.
enum class Measured { kInExtents, kInBytes };

Ref<Datatype> type_dup(Datatype& old);
Ref<Datatype> type_contiguous(Count count, Datatype& old);
Ref<Datatype> type_vector(Measured measured, Count count, Count length, Count stride, Datatype& old);
Ref<Datatype> type_indexed(Measured measured, const Counts& lengths, const Counts& displacements, Datatype& old);
Ref<Datatype> type_indexed_block(Measured measured, Count length, const Counts& displacements, Datatype& old);
Ref<Datatype> type_struct(const Counts& lengths, const Counts& displacements, const Datatypes& types);
Ref<Datatype> type_resized(Datatype& old, Count lower_bound, Count extent);

}  // namespace strictmpi
