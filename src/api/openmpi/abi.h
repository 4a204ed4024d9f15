// What is particular to Open MPI's ABI, beyond the values in its mpi.h: the encoding of handles and error codes, the
// special ranks and tags, and the hidden fields of a status. standard/abi.h offers the same interface.
#pragma once

#include <mpi.h>

#include <cstring>
#include <optional>

#include "api/c/code_parts.h"
#include "api/c/integer_handles.h"
#include "runtime/objects/object.h"
#include "runtime/requests/request.h"

namespace strictmpi::api {

// MPI_Abi_get_version returns -1 for an ABI that is not the standard one.
inline constexpr int kAbiVersion = -1;
inline constexpr int kAbiSubversion = -1;

// The predefined objects lie at least 256 bytes apart.
inline constexpr std::size_t kConstantSlots = 1024;

inline std::size_t slot_of_constant(Word word) {
  return static_cast<std::size_t>(word) / 256 % kConstantSlots;
}

// Fortran's predefined keyvals equal C's.
inline constexpr int kFortranKeyvalOffset = 0;

// A keyval is an int, so it has no room for the mark.
inline Word encode(Handle handle) {
  const Word number = (static_cast<Word>(handle.kind) + 1) << Handle::kSerialBits | handle.serial;
  return handle.kind == Kind::kKeyval ? number : kEncodedHandleMark | number;
}

inline std::optional<Handle> decode(Word word) {
  const Word kind = ((word & ~kEncodedHandleMark) >> Handle::kSerialBits) - 1;
  if (kind < 0 || kind >= kKindCount) return std::nullopt;
  return Handle{static_cast<Kind>(kind), static_cast<std::uint32_t>(word & ((1 << Handle::kSerialBits) - 1))};
}

// Two values are swapped between the ABI and the engine, so that no invalid one becomes valid in translation.
constexpr int swapped(int value, int one, int other) {
  if (value == one) return other;
  return value == other ? one : value;
}

static_assert(MPI_ANY_SOURCE == kAnySource && MPI_ROOT == kRoot && MPI_UNDEFINED == kUndefined);
inline int rank_from_abi(int rank) {
  return swapped(rank, MPI_PROC_NULL, kProcNull);
}
inline int rank_to_abi(int rank) {
  return rank_from_abi(rank);
}
inline int tag_from_abi(int tag) {
  return swapped(tag, MPI_ANY_TAG, kAnyTag);
}
inline int tag_to_abi(int tag) {
  return tag_from_abi(tag);
}

// The first hidden word has the subject in its second byte, above the cancelled flag.
inline void store_subject(Status::Subject subject, MPI_Status& raw) {
  raw.MPI_internal[0] = (raw.MPI_internal[0] & 0xff) | subject << 8;
}

inline void store_hidden(const Status& status, MPI_Status& raw) {
  raw.MPI_internal[0] = status.is_cancelled ? 1 : 0;
  store_subject(status.subject, raw);
  std::memcpy(&raw.MPI_internal[1], &status.bytes, sizeof status.bytes);
}

inline void load_hidden(const MPI_Status& raw, Status& status) {
  status.is_cancelled = (raw.MPI_internal[0] & 0xff) != 0;
  status.subject = static_cast<Status::Subject>(raw.MPI_internal[0] >> 8);
  std::memcpy(&status.bytes, &raw.MPI_internal[1], sizeof status.bytes);
}

// MPI_ERR_LASTCODE leaves no room for a slot, so a code is its bare class and stands for that class's latest failure.
inline int latest_slots[MPI_ERR_LASTCODE];

inline int encode_code(CodeParts parts) {
  latest_slots[parts.error_class] = parts.slot;
  return parts.error_class;
}

inline std::optional<CodeParts> decode_code(int code) {
  if (code < 0 || code >= MPI_ERR_LASTCODE) return std::nullopt;
  return CodeParts{code, latest_slots[code]};
}

}  // namespace strictmpi::api
