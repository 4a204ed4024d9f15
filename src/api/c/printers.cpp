#include "api/c/printers.h"

#include <absl/strings/str_cat.h>

#include "api/c/status.h"

namespace strictmpi::api {

std::string print_integer(Word word) {
  return std::to_string(word);
}

std::string print_pointer(Word word) {
  return word == 0 ? "NULL" : hexadecimal(word);
}

std::string print_buffer(Word word) {
  if (word == to_word(MPI_IN_PLACE)) return "MPI_IN_PLACE";
  if (word == to_word(MPI_BUFFER_AUTOMATIC)) return "MPI_BUFFER_AUTOMATIC";
  return print_pointer(word);
}

std::string print_rank(Word word) {
  if (word == MPI_ANY_SOURCE) return "MPI_ANY_SOURCE";
  if (word == MPI_PROC_NULL) return "MPI_PROC_NULL";
  if (word == MPI_ROOT) return "MPI_ROOT";
  return print_integer_or_undefined(word);
}

std::string print_tag(Word word) {
  return word == MPI_ANY_TAG ? "MPI_ANY_TAG" : print_integer(word);
}

std::string print_integer_or_undefined(Word word) {
  return word == MPI_UNDEFINED ? "MPI_UNDEFINED" : print_integer(word);
}

std::string print_weights(Word word) {
  if (word == to_word(MPI_WEIGHTS_EMPTY)) return "MPI_WEIGHTS_EMPTY";
  return word == to_word(MPI_UNWEIGHTED) ? "MPI_UNWEIGHTED" : print_pointer(word);
}

std::string print_status_pointer(Word word) {
  return word == to_word(MPI_STATUS_IGNORE) ? "MPI_STATUS_IGNORE" : print_pointer(word);
}

std::string describe_handle(Word word, Kind kind) {
  if (word == null_handle(kind).value) return null_handle(kind).name;
  if (const Object* found = find_object(word, kind)) return found->label();
  const std::optional<Handle> handle = decode(word);
  return handle && handle_table(handle->kind).was_issued(handle->serial) ? label_of(*handle)
                                                                         : checks::handle_bits(word);
}

std::string print_string(Word word) {
  return absl::StrCat("\"", from_word<const char*>(word), "\"");
}

std::string print_status(Word word) {
  if (word == to_word(MPI_STATUS_IGNORE)) return print_status_pointer(word);
  const auto& raw = *from_word<const MPI_Status*>(word);
  return absl::StrCat("{source=", print_rank(raw.MPI_SOURCE), ", tag=", print_tag(raw.MPI_TAG),
                      ", bytes=", status_from_abi(raw).bytes, "}");
}

}  // namespace strictmpi::api
