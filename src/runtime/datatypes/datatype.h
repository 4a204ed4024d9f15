#pragma once

#include <absl/container/inlined_vector.h>

#include <string_view>
#include <vector>

#include "runtime/datatypes/layout.h"
#include "runtime/objects/attributes.h"

namespace strictmpi {

class Datatype;

enum class Combiner {
  kNamed,
  kDup,
  kContiguous,
  kVector,
  kHvector,
  kIndexed,
  kHindexed,
  kIndexedBlock,
  kHindexedBlock,
  kStruct,
  kSubarray,
  kDarray,
  kF90Real,
  kF90Complex,
  kF90Integer,
  kResized,
  kValueIndex,
};

// The call that made a datatype, which MPI_Type_get_contents gives back.
struct Recipe {
  // A count is an int and an offset an address, unless the large-count constructor made the type.
  enum class Role : std::uint8_t { kInteger, kCount, kOffset, kOrder, kDistribution, kBlockSize };
  struct Argument {
    Argument(Role role, std::span<const Count> values) : role(role), values(values.begin(), values.end()) {}
    Argument(Role role, std::initializer_list<Count> values) : role(role), values(values) {}

    Role role;
    absl::InlinedVector<Count, 2> values;
  };

  Counts values_of(int argument) const {
    return {arguments[argument].values.begin(), arguments[argument].values.end()};
  }

  Combiner combiner = Combiner::kNamed;
  absl::InlinedVector<Argument, 2> arguments = {};
  std::vector<Ref<Datatype>> types = {};
  bool has_large_counts = false;
};

class Datatype : public Attributed, public Pooled {
 public:
  static constexpr Kind kKind = Kind::kDatatype;
  // Walks over a type recurse, and must fit any thread's stack.
  static constexpr int kMaxNesting = 1000;

  Datatype(LayoutRef layout, Recipe recipe);

  const LayoutRef layout;
  Recipe recipe;
  bool is_committed = false;

 private:
  int nesting_ = 0;
};

// All that have a name in the standard, such as "MPI_INT" and "MPI_DOUBLE_INT".
const std::vector<Ref<Datatype>>& named_datatypes();
Datatype& named_datatype(std::string_view name);
Datatype& byte_datatype();

// What MPI_Type_get_contents hands out for a part: itself if it is predefined, or else an equal, new type.
Ref<Datatype> stand_in_for(Datatype& part);

}  // namespace strictmpi
