#include "api/fortran/passing.h"

#include <algorithm>
#include <cstring>

#include "api/fortran/procedures.h"
#include "api/fortran/sentinels.h"

namespace strictmpi::api::fortran {
namespace {

[[gnu::constructor]] void show_sentinels_to_c() {
  strictmpi_set_ignored_statuses({sentinels.status_ignore.in_common, sentinels.statuses_ignore.in_common,
                                  sentinels.status_ignore.in_f08, sentinels.statuses_ignore.in_f08});
}

}  // namespace

void* location(void* raw) {
  if (sentinels.in_place.is(raw)) return MPI_IN_PLACE;
  if (sentinels.buffer_automatic.is(raw)) return MPI_BUFFER_AUTOMATIC;
  return sentinels.bottom.is(raw) ? MPI_BOTTOM : raw;
}

MPI_Status* status(void* raw) {
  const bool is_ignored = sentinels.status_ignore.is(raw) || sentinels.statuses_ignore.is(raw);
  return is_ignored ? MPI_STATUS_IGNORE : static_cast<MPI_Status*>(raw);
}

MPI_Status* statuses(void* raw) {
  return sentinels.statuses_ignore.is(raw) ? MPI_STATUSES_IGNORE : static_cast<MPI_Status*>(raw);
}

int* weights(void* raw) {
  if (sentinels.unweighted.is(raw)) return MPI_UNWEIGHTED;
  return sentinels.weights_empty.is(raw) ? MPI_WEIGHTS_EMPTY : static_cast<int*>(raw);
}

int* error_codes(void* raw) {
  return sentinels.errcodes_ignore.is(raw) ? MPI_ERRCODES_IGNORE : static_cast<int*>(raw);
}

AnyPointer conversion_function(void* raw) {
  const bool is_null =
      to_word(raw) == to_word(mpi_conversion_fn_null_) || to_word(raw) == to_word(mpi_conversion_fn_null_c_);
  return {is_null ? nullptr : raw};
}

AnyPointer words(FortranCall& call, const char* parameter, void* raw, std::size_t length) {
  call.add({.parameter = parameter, .length = static_cast<Count>(length)});
  return {sentinels.argv_null.is(raw) || sentinels.argvs_null.is(raw) ? nullptr : raw};
}

void* described_buffer(FortranCall& call, const char* parameter, const void* raw) {
  void* const first = descriptor(raw).first_element;
  void* const address = location(first);
  // An array that is not allocated has no address, and its bounds are arbitrary.
  if (address == first && first != nullptr) call.add({.parameter = parameter, .descriptor = &descriptor(raw)});
  return address;
}

GatheredBuffer::GatheredBuffer(FortranCall& call, const char* parameter, const void* raw, bool is_written)
    : section_(descriptor(raw)), is_written_(is_written) {
  if (section_.first_element == nullptr || section_.is_contiguous()) {
    address_ = described_buffer(call, parameter, raw);
    return;
  }
  const Count bytes = section_.element_bytes;
  copy_.resize(section_.size() * bytes);
  for (Count index = 0; index < section_.size(); ++index)
    std::memcpy(&copy_[index * bytes], section_.element(index), bytes);
  address_ = copy_.data();
}

GatheredBuffer::~GatheredBuffer() {
  if (!is_written_ || copy_.empty()) return;
  const Count bytes = section_.element_bytes;
  for (Count index = 0; index < section_.size(); ++index)
    std::memcpy(section_.element(index), &copy_[index * bytes], bytes);
}

// `terminated_` has no terminator until C writes to it, so the destructor can tell whether there is a result.
TextOut::TextOut(FortranCall& call, const char* parameter, void* raw, std::size_t length)
    : characters_(static_cast<char*>(raw), length), terminated_(length + 1, ' ') {
  call.add({.parameter = parameter, .length = static_cast<Count>(length)});
}

TextOut::~TextOut() {
  const auto end = std::ranges::find(terminated_, '\0');
  if (end != terminated_.end())
    std::fill(std::copy(terminated_.begin(), end, characters_.begin()), characters_.end(), ' ');
}

}  // namespace strictmpi::api::fortran
