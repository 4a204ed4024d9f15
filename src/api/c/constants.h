// Tables that translate between an ABI's enumerated constants and the engine's enums and flags. The same tables
// validate arguments and name them in reports.
#pragma once

#include <absl/strings/str_join.h>

#include "api/c/handles.h"
#include "runtime/comm_constructors/creation.h"
#include "runtime/comm_constructors/split_type.h"
#include "runtime/datatypes/arrays.h"
#include "runtime/datatypes/type_selection.h"
#include "runtime/files/file.h"
#include "runtime/state/job.h"
#include "runtime/topologies/topology.h"
#include "runtime/windows/synchronization.h"

namespace strictmpi::api {

// An ABI's constant, and the engine's value for it.
template <class Meaning>
struct Choice {
  int value;
  const char* name;
  Meaning meaning;
};

#define STRICTMPI_CHOICE(name, meaning) \
  { name, #name, meaning }

inline constexpr Choice<ThreadLevel> kThreadLevels[] = {
    STRICTMPI_CHOICE(MPI_THREAD_SINGLE, ThreadLevel::kSingle),
    STRICTMPI_CHOICE(MPI_THREAD_FUNNELED, ThreadLevel::kFunneled),
    STRICTMPI_CHOICE(MPI_THREAD_SERIALIZED, ThreadLevel::kSerialized),
    STRICTMPI_CHOICE(MPI_THREAD_MULTIPLE, ThreadLevel::kMultiple),
};

inline constexpr Choice<Order> kOrders[] = {
    STRICTMPI_CHOICE(MPI_ORDER_C, Order::kC),
    STRICTMPI_CHOICE(MPI_ORDER_FORTRAN, Order::kFortran),
};

inline constexpr Choice<Distribution> kDistributions[] = {
    STRICTMPI_CHOICE(MPI_DISTRIBUTE_NONE, Distribution::kNone),
    STRICTMPI_CHOICE(MPI_DISTRIBUTE_BLOCK, Distribution::kBlock),
    STRICTMPI_CHOICE(MPI_DISTRIBUTE_CYCLIC, Distribution::kCyclic),
};

inline constexpr Choice<TypeClass> kTypeClasses[] = {
    STRICTMPI_CHOICE(MPI_TYPECLASS_INTEGER, TypeClass::kInteger),
    STRICTMPI_CHOICE(MPI_TYPECLASS_REAL, TypeClass::kReal),
    STRICTMPI_CHOICE(MPI_TYPECLASS_COMPLEX, TypeClass::kComplex),
};

inline constexpr Choice<Combiner> kCombiners[] = {
    STRICTMPI_CHOICE(MPI_COMBINER_NAMED, Combiner::kNamed),
    STRICTMPI_CHOICE(MPI_COMBINER_DUP, Combiner::kDup),
    STRICTMPI_CHOICE(MPI_COMBINER_CONTIGUOUS, Combiner::kContiguous),
    STRICTMPI_CHOICE(MPI_COMBINER_VECTOR, Combiner::kVector),
    STRICTMPI_CHOICE(MPI_COMBINER_HVECTOR, Combiner::kHvector),
    STRICTMPI_CHOICE(MPI_COMBINER_INDEXED, Combiner::kIndexed),
    STRICTMPI_CHOICE(MPI_COMBINER_HINDEXED, Combiner::kHindexed),
    STRICTMPI_CHOICE(MPI_COMBINER_INDEXED_BLOCK, Combiner::kIndexedBlock),
    STRICTMPI_CHOICE(MPI_COMBINER_HINDEXED_BLOCK, Combiner::kHindexedBlock),
    STRICTMPI_CHOICE(MPI_COMBINER_STRUCT, Combiner::kStruct),
    STRICTMPI_CHOICE(MPI_COMBINER_SUBARRAY, Combiner::kSubarray),
    STRICTMPI_CHOICE(MPI_COMBINER_DARRAY, Combiner::kDarray),
    STRICTMPI_CHOICE(MPI_COMBINER_F90_REAL, Combiner::kF90Real),
    STRICTMPI_CHOICE(MPI_COMBINER_F90_COMPLEX, Combiner::kF90Complex),
    STRICTMPI_CHOICE(MPI_COMBINER_F90_INTEGER, Combiner::kF90Integer),
    STRICTMPI_CHOICE(MPI_COMBINER_RESIZED, Combiner::kResized),
    STRICTMPI_CHOICE(MPI_COMBINER_VALUE_INDEX, Combiner::kValueIndex),
};

inline constexpr Choice<Comparison> kComparisons[] = {
    STRICTMPI_CHOICE(MPI_IDENT, Comparison::kIdentical),
    STRICTMPI_CHOICE(MPI_CONGRUENT, Comparison::kCongruent),
    STRICTMPI_CHOICE(MPI_SIMILAR, Comparison::kSimilar),
    STRICTMPI_CHOICE(MPI_UNEQUAL, Comparison::kUnequal),
};

inline constexpr Choice<SplitType> kSplitTypes[] = {
    STRICTMPI_CHOICE(MPI_COMM_TYPE_SHARED, SplitType::kShared),
    STRICTMPI_CHOICE(MPI_COMM_TYPE_HW_GUIDED, SplitType::kHardwareGuided),
    STRICTMPI_CHOICE(MPI_COMM_TYPE_HW_UNGUIDED, SplitType::kHardwareUnguided),
    STRICTMPI_CHOICE(MPI_COMM_TYPE_RESOURCE_GUIDED, SplitType::kResourceGuided),
    STRICTMPI_CHOICE(MPI_UNDEFINED, SplitType::kUndefined),
#ifdef OPEN_MPI
    // Ranks are not bound, so those of a host share all its resources.
    STRICTMPI_CHOICE(OMPI_COMM_TYPE_HWTHREAD, SplitType::kShared),
    STRICTMPI_CHOICE(OMPI_COMM_TYPE_CORE, SplitType::kShared),
    STRICTMPI_CHOICE(OMPI_COMM_TYPE_L1CACHE, SplitType::kShared),
    STRICTMPI_CHOICE(OMPI_COMM_TYPE_L2CACHE, SplitType::kShared),
    STRICTMPI_CHOICE(OMPI_COMM_TYPE_L3CACHE, SplitType::kShared),
    STRICTMPI_CHOICE(OMPI_COMM_TYPE_SOCKET, SplitType::kShared),
    STRICTMPI_CHOICE(OMPI_COMM_TYPE_NUMA, SplitType::kShared),
    STRICTMPI_CHOICE(OMPI_COMM_TYPE_BOARD, SplitType::kShared),
    STRICTMPI_CHOICE(OMPI_COMM_TYPE_HOST, SplitType::kShared),
    STRICTMPI_CHOICE(OMPI_COMM_TYPE_CU, SplitType::kShared),
    STRICTMPI_CHOICE(OMPI_COMM_TYPE_CLUSTER, SplitType::kShared),
#endif
};

inline constexpr Choice<LockType> kLockTypes[] = {
    STRICTMPI_CHOICE(MPI_LOCK_SHARED, LockType::kShared),
    STRICTMPI_CHOICE(MPI_LOCK_EXCLUSIVE, LockType::kExclusive),
};

inline constexpr Choice<Flavor> kFlavors[] = {
    STRICTMPI_CHOICE(MPI_WIN_FLAVOR_CREATE, Flavor::kCreate),
    STRICTMPI_CHOICE(MPI_WIN_FLAVOR_ALLOCATE, Flavor::kAllocate),
    STRICTMPI_CHOICE(MPI_WIN_FLAVOR_DYNAMIC, Flavor::kDynamic),
    STRICTMPI_CHOICE(MPI_WIN_FLAVOR_SHARED, Flavor::kShared),
};

inline constexpr Choice<unsigned> kAssertions[] = {
    STRICTMPI_CHOICE(MPI_MODE_NOCHECK, kNoCheck),     STRICTMPI_CHOICE(MPI_MODE_NOSTORE, kNoStore),
    STRICTMPI_CHOICE(MPI_MODE_NOPUT, kNoPut),         STRICTMPI_CHOICE(MPI_MODE_NOPRECEDE, kNoPrecede),
    STRICTMPI_CHOICE(MPI_MODE_NOSUCCEED, kNoSucceed),
};

inline constexpr Choice<TopologyKind> kTopologyKinds[] = {
    STRICTMPI_CHOICE(MPI_UNDEFINED, TopologyKind::kNone),
    STRICTMPI_CHOICE(MPI_CART, TopologyKind::kCartesian),
    STRICTMPI_CHOICE(MPI_GRAPH, TopologyKind::kGraph),
    STRICTMPI_CHOICE(MPI_DIST_GRAPH, TopologyKind::kDistributedGraph),
};

inline constexpr Choice<Whence> kWhences[] = {
    STRICTMPI_CHOICE(MPI_SEEK_SET, Whence::kStart),
    STRICTMPI_CHOICE(MPI_SEEK_CUR, Whence::kCurrent),
    STRICTMPI_CHOICE(MPI_SEEK_END, Whence::kEnd),
};

inline constexpr Choice<unsigned> kAccessModes[] = {
    STRICTMPI_CHOICE(MPI_MODE_RDONLY, kReadOnly),        STRICTMPI_CHOICE(MPI_MODE_RDWR, kReadWrite),
    STRICTMPI_CHOICE(MPI_MODE_WRONLY, kWriteOnly),       STRICTMPI_CHOICE(MPI_MODE_CREATE, kCreate),
    STRICTMPI_CHOICE(MPI_MODE_EXCL, kExclusive),         STRICTMPI_CHOICE(MPI_MODE_DELETE_ON_CLOSE, kDeleteOnClose),
    STRICTMPI_CHOICE(MPI_MODE_UNIQUE_OPEN, kUniqueOpen), STRICTMPI_CHOICE(MPI_MODE_SEQUENTIAL, kSequential),
    STRICTMPI_CHOICE(MPI_MODE_APPEND, kAppend),
};

inline constexpr Choice<MPI_T_cb_safety> kSafeties[] = {
    STRICTMPI_CHOICE(MPI_T_CB_REQUIRE_NONE, MPI_T_CB_REQUIRE_NONE),
    STRICTMPI_CHOICE(MPI_T_CB_REQUIRE_MPI_RESTRICTED, MPI_T_CB_REQUIRE_MPI_RESTRICTED),
    STRICTMPI_CHOICE(MPI_T_CB_REQUIRE_THREAD_SAFE, MPI_T_CB_REQUIRE_THREAD_SAFE),
    STRICTMPI_CHOICE(MPI_T_CB_REQUIRE_ASYNC_SIGNAL_SAFE, MPI_T_CB_REQUIRE_ASYNC_SIGNAL_SAFE),
};

#undef STRICTMPI_CHOICE

template <class Meaning, std::size_t kSize>
Meaning choice(int raw, const Choice<Meaning> (&choices)[kSize], Name name, ErrorClass error_class) {
  std::vector<const char*> names;
  for (const Choice<Meaning>& each : choices) {
    if (each.value == raw) return each.meaning;
  }
  for (const Choice<Meaning>& each : choices) names.push_back(each.name);
  checks::refuse_constant(std::to_string(raw), absl::StrJoin(names, ", "), name, error_class);
}

template <class Meaning, std::size_t kSize>
int constant_for(Meaning meaning, const Choice<Meaning> (&choices)[kSize]) {
  return std::ranges::find(choices, meaning, &Choice<Meaning>::meaning)->value;
}

// Constants that are combined with |.
using Flags = std::span<const Choice<unsigned>>;

// Returns text such as "MPI_MODE_NOPUT|MPI_MODE_NOSTORE".
std::string describe_flags(int raw, Flags flags);

// `allowed` is in the engine's bits, as the result is.
unsigned flags_from_abi(int raw, Flags flags, unsigned allowed, Name name, ErrorClass error_class);
int flags_to_abi(unsigned bits, Flags flags);

}  // namespace strictmpi::api
