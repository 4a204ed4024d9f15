// What is particular to the MPI 5.0 standard ABI, beyond the values in its mpi.h: the encoding of handles and error
// codes, the special ranks and tags, and the hidden fields of a status. mpich/abi.h offers the same interface.
#pragma once

#include <mpi.h>

#include <cstring>
#include <optional>

#include "api/c/code_parts.h"
#include "runtime/objects/object.h"
#include "runtime/requests/request.h"

namespace strictmpi::api {

inline constexpr int kAbiVersion = MPI_ABI_VERSION;
inline constexpr int kAbiSubversion = MPI_ABI_SUBVERSION;

// The ABI reserves the values below 4,096 for its constants. An encoded handle has its kind plus 1 in the top bits, so
// it is always greater.
inline constexpr std::size_t kConstantSlots = 4096;

inline std::size_t slot_of_constant(Word word) {
  return static_cast<std::size_t>(word) % kConstantSlots;
}

// Fortran's predefined keyvals equal C's.
inline constexpr int kFortranKeyvalOffset = 0;

inline Word encode(Handle handle) {
  return (static_cast<Word>(handle.kind) + 1) << Handle::kSerialBits | handle.serial;
}

inline std::optional<Handle> decode(Word word) {
  const Word kind = (word >> Handle::kSerialBits) - 1;
  if (kind < 0 || kind >= kKindCount) return std::nullopt;
  return Handle{static_cast<Kind>(kind), static_cast<std::uint32_t>(word & ((1 << Handle::kSerialBits) - 1))};
}

// The engine's sentinels have this ABI's values, so ranks and tags pass as they are.
static_assert(MPI_ANY_SOURCE == kAnySource && MPI_PROC_NULL == kProcNull && MPI_ANY_TAG == kAnyTag &&
              MPI_UNDEFINED == kUndefined && MPI_ROOT == kRoot);
inline int rank_from_abi(int rank) {
  return rank;
}
inline int rank_to_abi(int rank) {
  return rank;
}
inline int tag_from_abi(int tag) {
  return tag;
}
inline int tag_to_abi(int tag) {
  return tag;
}

inline void store_subject(Status::Subject subject, MPI_Status& raw) {
  raw.MPI_internal[3] = subject;
}

inline void store_hidden(const Status& status, MPI_Status& raw) {
  std::memcpy(&raw.MPI_internal[0], &status.bytes, sizeof status.bytes);
  raw.MPI_internal[2] = status.is_cancelled ? 1 : 0;
  store_subject(status.subject, raw);
}

inline void load_hidden(const MPI_Status& raw, Status& status) {
  std::memcpy(&status.bytes, &raw.MPI_internal[0], sizeof status.bytes);
  status.is_cancelled = raw.MPI_internal[2] != 0;
  status.subject = static_cast<Status::Subject>(raw.MPI_internal[3]);
}

inline constexpr int kClassBits = 6;
// The row of codes that holds the MPI_T_ERR_ values is skipped.
inline constexpr int kToolRow = MPI_T_ERR_CANNOT_INIT >> kClassBits;
static_assert(MPI_T_ERR_PVAR_NO_ATOMIC >> kClassBits == kToolRow &&
              (kErrorSlots + 2) << kClassBits <= MPI_ERR_LASTCODE);

inline int encode_code(CodeParts parts) {
  return (parts.slot < kToolRow ? parts.slot : parts.slot + 1) << kClassBits | parts.error_class;
}

inline std::optional<CodeParts> decode_code(int code) {
  const int row = code >> kClassBits;
  if (code < 0 || row == kToolRow || row > kErrorSlots + 1) return std::nullopt;
  return CodeParts{code & ((1 << kClassBits) - 1), row < kToolRow ? row : row - 1};
}

}  // namespace strictmpi::api
