// What is particular to the MPICH ABI, beyond the values in its mpi.h: the encoding of handles and error codes, the
// special ranks and tags, and the hidden fields of a status. standard/abi.h offers the same interface.
#pragma once

#include <mpi.h>

#include <optional>

#include "api/c/code_parts.h"
#include "runtime/objects/object.h"
#include "runtime/requests/request.h"

namespace strictmpi::api {

// MPI_Abi_get_version returns -1 for an ABI that is not the standard one.
inline constexpr int kAbiVersion = -1;
inline constexpr int kAbiSubversion = -1;

// The top five bits of every constant, read as unsigned, are less than this value, so encoded handles never equal one.
inline constexpr int kFirstKindBits = 0b10010;

inline Word encode(Handle handle) {
  return static_cast<std::int32_t>((static_cast<std::uint32_t>(handle.kind) + kFirstKindBits) << Handle::kSerialBits |
                                   handle.serial);
}

inline std::optional<Handle> decode(Word word) {
  const auto bits = static_cast<std::uint32_t>(word);
  const int kind = static_cast<int>(bits >> Handle::kSerialBits) - kFirstKindBits;
  if (kind < 0 || kind >= kKindCount || word != static_cast<std::int32_t>(bits)) return std::nullopt;
  return Handle{static_cast<Kind>(kind), bits & ((1 << Handle::kSerialBits) - 1)};
}

// The constants differ in their top six bits or their lowest seven.
inline constexpr std::size_t kConstantSlots = 1 << 13;

inline std::size_t slot_of_constant(Word word) {
  return static_cast<std::uint32_t>(word) >> 26 << 7 | (word & 0x7f);
}

// Fortran's predefined keyvals are greater than C's by this offset.
inline constexpr int kFortranKeyvalOffset = 1;

// The ranks from -1 to -4 are permuted between the ABI and the engine, so that no invalid rank becomes valid in
// translation.
static_assert(MPI_UNDEFINED == kUndefined);
inline constexpr int kEngineRanks[] = {kProcNull, kAnySource, kRoot, -2};
inline constexpr int kAbiRanks[] = {MPI_ANY_SOURCE, -4, MPI_PROC_NULL, MPI_ROOT};

constexpr int permuted_rank(int rank, std::span<const int> from_minus_one_down) {
  return rank < 0 && rank >= -std::ssize(from_minus_one_down) ? from_minus_one_down[-1 - rank] : rank;
}
constexpr int rank_from_abi(int rank) {
  return permuted_rank(rank, kEngineRanks);
}
constexpr int rank_to_abi(int rank) {
  return permuted_rank(rank, kAbiRanks);
}
static_assert(rank_from_abi(MPI_PROC_NULL) == kProcNull && rank_to_abi(kProcNull) == MPI_PROC_NULL);
static_assert(rank_from_abi(MPI_ANY_SOURCE) == kAnySource && rank_to_abi(kAnySource) == MPI_ANY_SOURCE);
static_assert(rank_from_abi(MPI_ROOT) == kRoot && rank_to_abi(kRoot) == MPI_ROOT);

inline int tag_from_abi(int tag) {
  if (tag == MPI_ANY_TAG) return kAnyTag;
  return tag == kAnyTag ? MPI_ANY_TAG : tag;
}
inline int tag_to_abi(int tag) {
  return tag_from_abi(tag);
}

// The second hidden word has the high bits of the count above the cancelled bit. Unless the count needs the word's
// upper half, that has this mark and the subject.
inline constexpr std::uint32_t kSubjectMark = 0xb5;
inline constexpr std::uint32_t kLowerHalf = 0xffff;

inline void store_subject(Status::Subject subject, MPI_Status& raw) {
  raw.MPI_internal[1] = kSubjectMark << 24 | subject << 16 | (raw.MPI_internal[1] & kLowerHalf);
}

inline void store_hidden(const Status& status, MPI_Status& raw) {
  raw.MPI_internal[0] = static_cast<std::uint32_t>(status.bytes);
  raw.MPI_internal[1] = static_cast<std::uint32_t>(status.bytes >> 32) << 1 | (status.is_cancelled ? 1 : 0);
  if (raw.MPI_internal[1] <= kLowerHalf) store_subject(status.subject, raw);
}

inline void load_hidden(const MPI_Status& raw, Status& status) {
  std::uint32_t high = raw.MPI_internal[1];
  if (high >> 24 == kSubjectMark) {
    status.subject = static_cast<Status::Subject>(high >> 16);
    high &= kLowerHalf;
  }
  status.bytes = Count{high >> 1} << 32 | raw.MPI_internal[0];
  status.is_cancelled = (high & 1) != 0;
}

inline constexpr int kClassBits = 7;
static_assert(MPI_ERR_ABI < 1 << kClassBits);

inline int encode_code(CodeParts parts) {
  return parts.slot << kClassBits | parts.error_class;
}

inline std::optional<CodeParts> decode_code(int code) {
  if (code < 0 || code >> kClassBits > kErrorSlots) return std::nullopt;
  return CodeParts{code & ((1 << kClassBits) - 1), code >> kClassBits};
}

}  // namespace strictmpi::api
