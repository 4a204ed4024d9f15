// The object behind an MPI_Datatype handle, and the named predefined types. A datatype's type map is a Layout, which
// several datatypes and buffers can share.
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

// The constructor call that made a datatype, as MPI_Type_get_contents returns it.
struct Recipe {
  // An argument's role decides the array in which MPI_Type_get_contents returns it. A kCount is an int and a kOffset an
  // address, unless a large-count constructor made the type.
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
  // The nesting is limited because traversals of a type recurse, and must fit on any thread's stack.
  static constexpr int kMaxNesting = 1000;

  Datatype(LayoutRef layout, Recipe recipe);

  const LayoutRef layout;
  Recipe recipe;
  bool is_committed = false;
  // The type comes from MPI_Type_get_contents and its original is committed, so on some MPIs this one is too.
  bool may_be_committed = false;

 private:
  int nesting_ = 0;
};

// Returns the predefined types that have a name, such as "MPI_INT" and "MPI_DOUBLE_INT".
const std::vector<Ref<Datatype>>& named_datatypes();
Datatype& named_datatype(std::string_view name);
Datatype& byte_datatype();

// Returns the type that MPI_Type_get_contents gives out for `part`: `part` itself if it is predefined, or else a new,
// equal type.
Ref<Datatype> type_for_contents(Datatype& part);

}  // namespace strictmpi
